"""Centroids as a small table: one row each, the features' names, the data's units."""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.recipe.defaults import is_category
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.core.errors import Refusal
from stepmeans.data.arrow import strings
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.levels import as_fitted, levels_of
from stepmeans.data.names import folded, unique_names
from stepmeans.data.table import Column, Table
from stepmeans.files.read.beside import read_beside
from stepmeans.files.read.errors import Ambiguous
from stepmeans.files.wording import listed, quoted
from stepmeans.files.write.tables import Values, write_figures

Centroids = dict[str, tuple[float, ...]]


def export_centroids(fit: Fit, path: Path) -> list[str]:
    """Write the final centroids in the form that `read_centroids` takes, and return notes."""
    names, values = fit.space.coordinate_names, fit.centroids()
    number, title = unique_names(["cluster", "cluster_name"], names)
    columns: dict[str, Values] = {number: np.arange(1, fit.k + 1)}
    if any(fit.cluster_names):
        columns[title] = strings(fit.cluster_names)
    return write_figures(path, fit.table, columns | dict(zip(names, values.T, strict=True)))


def read_centroids(source: Path | Table, table: Table, recipe: Recipe) -> Centroids:
    """Return k values by coordinate name, for `Start.centroids`. Columns that are no feature are ignored."""
    given = source if isinstance(source, Table) else _read(source, table, recipe)
    centroids: Centroids = {}
    absent = []
    for feature in recipe.enabled:
        category = is_category(table, feature)
        found = _levels(table, given, feature) if category else _amounts(given, feature)
        centroids |= found
        if feature.multiplier and not found:
            absent.append(quoted(feature.name))
    if absent:
        raise Refusal(
            f"The centroids in {given.name} have no column {listed(absent)}. "
            "Give every feature a column, or choose fewer features."
        )
    return centroids


def _read(path: Path, table: Table, recipe: Recipe) -> Table:
    """A few rows settle little, so the data's decimal mark and a header on top decide what is left open."""
    # Every row is a centroid, even one that happens to be the sum of the others.
    choices = ImportChoices(keep_totals=True)
    while True:
        try:
            given = read_beside(path, choices, table)
        except Ambiguous as doubt:
            if doubt.choice != "header_row" or choices.header_row is not None:
                raise
            choices = replace(choices, header_row=1)
            continue
        if given.choices.header_row != 0 or any(_find(given, feature.name) for feature in recipe.enabled):
            return given
        choices = replace(choices, header_row=1)


def _plain(name: str) -> str:
    """Without the apostrophe that an export puts before a name such as =A."""
    return " ".join(name.removeprefix("'").split())


def _find(given: Table, name: str) -> Column | None:
    exact = [column for column in given.columns if _plain(column.name) == _plain(name)]
    close = [column for column in given.columns if folded(_plain(column.name)) == folded(_plain(name))]
    return next(iter(exact + close), None)


def _meant(typed: Iterable[str], names: Collection[str]) -> dict[str, str]:
    """The name that each text stands for: the very same, or the only one like it but for letter case and spaces."""

    def loose(name: str) -> str:
        return folded(_plain(name)).replace(" ", "")

    uses = Counter(map(loose, names))
    close = {loose(name): name for name in names if uses[loose(name)] == 1}
    exact = {_plain(name): name for name in names} | {name: name for name in names}
    return {text: name for text in typed if (name := exact.get(text) or close.get(loose(text)))}


def _values(given: Table, column: Column) -> tuple[float, ...]:
    if column.numbers is None or np.isnan(column.numbers).any():
        rows = np.flatnonzero(column.missing()).tolist() if column.numbers is not None else []
        where = f"row {rows[0] + 1} has {quoted(column.cell(rows[0]))}" if len(rows) else "the column is not numbers"
        raise Refusal(f"Every centroid in {given.name} needs a number for {quoted(column.name)}, but {where}.")
    return tuple(column.numbers.tolist())


def _amounts(given: Table, feature: Feature) -> Centroids:
    column = _find(given, feature.name)
    if column is None or (not feature.multiplier and column.missing().any()):
        return {}
    return {feature.name: _values(given, column)}


def _levels(table: Table, given: Table, feature: Feature) -> Centroids:
    """A category comes as one column of shares per level, "region: North", or as a column that names a level."""
    levels = [level or "(blank)" for level in (*levels_of(table, table.column(feature.name)).names, "")]
    names = {level: f"{feature.name}: {level}" for level in levels}
    headings = {_plain(column.name): column for column in given.columns}
    meant = _meant(headings, names.values())
    if shares := {name: _values(given, column) for heading, column in headings.items() if (name := meant.get(heading))}:
        return shares
    if (column := _find(given, feature.name)) is None:
        return {}
    found = as_fitted(given, column, levels)
    cells = [
        found.names[code] if code >= 0 else column.cell(row).strip() or "(blank)"
        for row, code in enumerate(found.codes)
    ]
    meant = _meant(cells, levels)
    cells = [meant.get(cell, cell) for cell in cells]
    if unknown := [quoted(cell) for cell in cells if cell not in names]:
        raise Refusal(f"{quoted(feature.name)} has no level {unknown[0]}. Correct it in {given.name}.")
    return {name: tuple(float(cell == level) for cell in cells) for level, name in names.items()}


def export_loadings(fit: Fit, path: Path) -> list[str]:
    """Write a row for each coordinate, and a column for each principal component. Return notes."""
    loadings = {f"PC{place}": values for place, values in enumerate(fit.components.loadings, 1)}
    return write_figures(path, fit.table, {"feature": strings(fit.space.coordinate_labels), **loadings})
