"""Each feature's part of a squared distance, in SQL. The arithmetic is that of app.analysis.space, in its order."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from stepmeans.analysis.fit.space import FittedFeature
from stepmeans.core.arrays import Floats
from stepmeans.data.arrow import matches, take, to_numpy
from stepmeans.data.levels import level_values, levels_of
from stepmeans.data.table import Table
from stepmeans.files.export.plain_rule import source_columns
from stepmeans.files.export.sql.literals import Dialect, double, identifier, text

_PADDING = "\t\n\r\xa0"
_GAPS = ("NA", "N/A", "NULL", "nan", "NaN")
_TRUTHS = {"true": "true", "t": "true", "yes": "true", "false": "false", "f": "false", "no": "false"}


@dataclass(frozen=True, eq=False)
class Term:
    value: str
    """What is read from the row: z for a number, the level for a category."""
    constants: Floats
    """(k, m) what the term needs to know of each centroid."""
    part: Callable[[str, Sequence[str]], str]
    """The feature's part of the squared distance, from the value and one centroid's constants."""
    unusable: str | None
    """The condition under which a row has no cluster."""


def feature_term(feature: FittedFeature, centroids: Floats, table: Table, dialect: Dialect) -> Term:
    """`centroids` holds the feature's own coordinates."""
    if feature.levels is not None:
        return _category_term(feature, feature.levels, centroids, table, dialect)
    unusable = [gap(feature, table, dialect)]
    value = _number(feature, table, dialect)
    if feature.fill is not None:
        value = f"CASE WHEN {unusable.pop()} THEN {double(feature.fill)} ELSE {value} END"
    if feature.floor is not None:
        value = f"GREATEST({value}, {double(feature.floor)})"
    if feature.cap is not None:
        value = f"LEAST({value}, {double(feature.cap)})"
    if feature.log:
        unusable.append(f"{value} <= 0")
        value = f"LN(NULLIF(GREATEST({value}, 0E0), 0E0))"  # Engines may evaluate a branch that they do not take.
    z = f"({value} - {double(feature.centers[0])}) / {double(feature.spread)}" if feature.spread else "0E0"

    def part(z: str, constants: Sequence[str]) -> str:
        difference = f"{z} - {constants[0]}"
        return (
            f"POWER({difference if feature.multiplier == 1 else f'({difference}) * {double(feature.multiplier)}'}, 2)"
        )

    return Term(z, centroids, part, " OR ".join(unusable) or None)


def gap(feature: FittedFeature, table: Table, dialect: Dialect) -> str:
    """The condition that a number is missing. NaN, the infinities and the import's own markers count as such."""
    markers = ", ".join(map(double, _numeric_markers(table)))
    conditions = []
    for column in (identifier(name, dialect) for name in source_columns(table, feature.name)):
        conditions.append(f"{column} IS NULL OR NOT ABS({column} * 1E0) < 1E308")
        conditions += [f"{column} * 1E0 IN ({markers})"] * bool(markers)
    if ratio := table.column(feature.name).ratio:
        conditions.append(f"{identifier(ratio[1], dialect)} = 0")
    return " OR ".join(conditions)


def _number(feature: FittedFeature, table: Table, dialect: Dialect) -> str:
    above, *below = (identifier(name, dialect) for name in source_columns(table, feature.name))
    return f"({above} * 1E0 / NULLIF({below[0]}, 0))" if below else above


def _numeric_markers(table: Table) -> list[float]:
    values = []
    for marker in table.choices.missing:
        with suppress(ValueError):
            values.append(float(marker.replace(table.choices.decimal or ".", ".")))
    return [value for value in values if np.isfinite(value)]


def _category_term(
    feature: FittedFeature, levels: Sequence[str], centroids: Floats, table: Table, dialect: Dialect
) -> Term:
    level, spellings = _level(feature.name, levels, table, dialect)
    # Each level, and last an unseen one, has a fixed distance from each centroid.
    z = np.empty((len(levels) + 1, len(levels)))
    feature.standardize(np.arange(len(levels) + 1, dtype=np.int32), z)
    squares = np.stack([np.square((row - centroids) * feature.multiplier).sum(axis=1) for row in z], axis=1)
    places = [(spelling, place) for place, name in enumerate(levels) for spelling in spellings[name]]

    def part(level: str, constants: Sequence[str]) -> str:
        branches = " ".join(f"WHEN {spelling} THEN {constants[place]}" for spelling, place in places)
        return f"CASE {level} {branches} ELSE {constants[-1]} END"

    return Term(level, squares, part, None if "" in levels else f"{level} IN ({', '.join(spellings[''])})")


def _level(name: str, levels: Sequence[str], table: Table, dialect: Dialect) -> tuple[str, dict[str, list[str]]]:
    """A row's level as text, never NULL, and the texts that stand for each fitted level and for a blank."""
    cell = f"CAST({identifier(name, dialect)} AS {'STRING' if dialect == 'spark' else 'VARCHAR(4000)'})"
    spaced: dict[int, int] = {}
    if matches(table.column(name).cells, f"^ *[{_PADDING}]|[{_PADDING}] *$").any():  # TRIM takes only spaces off.
        spaced = str.maketrans(_PADDING, " " * len(_PADDING))
        cell = f"TRANSLATE({cell}, {text(_PADDING)}, '{' ' * len(_PADDING)}')"
    spellings = {level: [level.translate(spaced)] for level in (*levels, "")}

    # A warehouse may hold codes as numbers, and yes or no as booleans, which it then spells in its own way.
    for value, level in level_values(levels).items():
        spellings[level] += [f"{value:.15g}", repr(value), f"{value:.2f}" if round(value, 2) == value else level]
    if (column := table.column(name)).kind == "number":
        spellings[""] += [*_GAPS, *table.choices.missing, *map(repr, _numeric_markers(table))]
        found = levels_of(table, column)
        first = to_numpy(pc.index_in(pc.unique(column.cells), column.cells))
        for row, written in zip(first.tolist(), take(column.cells, first).to_pylist(), strict=True):
            level = found.names[found.codes[row]] if found.codes[row] >= 0 else ""
            if level in spellings and row not in table.not_data:
                spellings[level].append(written.strip().translate(spaced))
    truths = {level: _TRUTHS.get(level.lower(), "") for level in levels if level}
    if all(truths.values()) and len(set(truths.values())) == len(truths):
        for level, truth in truths.items():
            spellings[level].append(truth)
    literals = {level: list(map(text, dict.fromkeys(texts))) for level, texts in spellings.items()}
    return f"COALESCE(TRIM({cell}), '')", literals
