"""Labeling new rows with a fitted Rule. Nothing is learned from them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.labeling import Labeling
from stepmeans.analysis.fit.preparation import gap_reason, standardized
from stepmeans.analysis.fit.rule import Rule, needed_columns, source_columns
from stepmeans.analysis.fit.space import UNSEEN, FittedFeature
from stepmeans.analysis.recipe.columns import Levels, levels_of
from stepmeans.core.arrays import Floats, Indices, Labels, Mask
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.nearest import nearest_labels, own_distances
from stepmeans.core.lloyd.points import ROUNDING, prepare
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.status import LeftOut
from stepmeans.data.table import Column, Table, folded, similar_name
from stepmeans.data.words import count, number, quoted

_LARGEST_COORDINATE = 1e90
_PLAIN_NUMBER = re.compile(r"[-+]?\d{1,15}(\.\d{1,15})?", re.ASCII)


@dataclass(frozen=True, eq=False)
class Applied:
    rule: Rule
    labeling: Labeling
    farther: Mask
    """(n,) rows that are farther from their centroid than any row of that cluster was in the fit."""
    unseen: dict[str, int]
    """By feature, the labeled rows whose level the fit never saw."""
    notes: tuple[str, ...]

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.labeling.labels, minlength=self.rule.k)

    @property
    def shares(self) -> Floats:
        return self.sizes / len(self.labeling.labels)

    @property
    def fitted_shares(self) -> Floats:
        return self.rule.sizes / self.rule.sizes.sum()

    @property
    def farther_by_cluster(self) -> Indices:
        return np.bincount(self.labeling.labels[self.farther], minlength=self.rule.k)


def apply_rule(rule: Rule, table: Table, progress: Progress = QUIET) -> Applied:
    progress.report("Labeling")
    require_columns(needed_columns(rule.space), table)
    left_out, read = LeftOut(table), []
    for feature in rule.space.features:
        progress.check()
        read.append(_read(feature, table, left_out))
    if rule.weight_gaps and not absent_columns(source_columns(rule.weight_gaps), table):
        left_out.add(np.isnan(rule.weight_gaps.read(table)), gap_reason(rule.weight_gaps.name))
    rows = left_out.kept()
    if not len(rows):
        reason = max(left_out.counts().items(), key=lambda item: item[1], default=("it has no rows", 0))[0]
        raise Refusal(f"No row of {table.name} can be labeled: {reason}. Complete the data, or choose another file.")

    z = standardized(rule.space, read, rows, progress)
    points = prepare(z, None, ROUNDING, progress).with_multipliers(rule.space.multipliers)
    labels = nearest_labels(points, rule.centroids, progress)
    distances = own_distances(points, rule.centroids, labels)
    farther = distances > rule.reach[labels] * (1 + 1e-9) + ROUNDING**2 * rule.space.multipliers.max() ** 2

    notes, unseen = [*table.notes, *left_out.notes()], {}
    for feature, values in zip(rule.space.features, read, strict=True):
        progress.check()
        if feature.multiplier and feature.levels is None:
            notes += _number_notes(feature, values[rows])
        elif feature.multiplier and len(strangers := rows[values[rows] == UNSEEN]):
            unseen[feature.name] = len(strangers)
            notes.append(_unseen_note(feature, table, strangers))
    if farther.any():
        notes.append(f"{count(int(farther.sum()), 'row')} farther out than any fitted row of the same cluster.")
    labeling = Labeling(table, rows, labels, distances, z, rule.components, left_out, rule.cluster_names)
    return Applied(rule, labeling, farther, unseen, tuple(notes))


def share_change(change: float) -> str:
    """In percentage points."""
    return f"{100 * change:+z.1f} pts"


def absent_columns(names: Sequence[str], table: Table) -> list[str]:
    present = set(map(folded, table.names))
    return [name for name in names if folded(name) not in present]


def require_columns(names: Sequence[str], table: Table) -> None:
    if absent := absent_columns(names, table):
        taken = set(map(folded, names))
        spare = [name for name in table.names if folded(name) not in taken]
        close = [match for name in absent[:6] if (match := similar_name(name, spare))]
        raise Refusal(
            f"{table.name} lacks {count(len(absent), 'column')} that the clusters rest on: {quoted(absent, 20)}. "
            f"Columns match by name, so add or rename {'it' if len(absent) == 1 else 'them'}."
            + (f" The file does have {quoted(close)}." if close else "")
        )


def level_values(levels: Sequence[str]) -> dict[float, str]:
    """The numeric codes among the levels, by value. Codes that share a value, as 1 and 01 do, go by their text."""
    codes = [level for level in levels if _PLAIN_NUMBER.fullmatch(level)]
    uses = Counter(map(float, codes))
    return {float(code): code for code in codes if uses[float(code)] == 1}


def _read(feature: FittedFeature, table: Table, left_out: LeftOut) -> Floats | Labels:
    if not feature.multiplier:
        return np.full(table.row_count, np.nan if feature.levels is None else -1)
    if feature.levels is not None:
        codes = feature.recode(as_fitted(table, table.column(feature.name), feature.levels))
        left_out.add(codes == -1, gap_reason(feature.name))
        return codes
    numbers = np.asarray(feature.read(table), np.float64)
    if feature.fill is None:
        left_out.add(np.isnan(numbers), gap_reason(feature.name))
    own = feature.transform(numbers)
    if feature.log:
        left_out.add(np.isnan(own), f"{feature.name} is zero or negative, so it has no log")
    if feature.spread:
        limit = _LARGEST_COORDINATE * feature.spread / max(feature.multiplier, 1.0)
        left_out.add(np.abs(own - feature.centers[0]) > limit, f"{feature.name} is too large to compute with")
    return numbers


def as_fitted(table: Table, column: Column, fitted: Sequence[str]) -> Levels:
    """A code is the same level however another program wrote it: 1, 01 or 1.0; 1.5 or 1,5; true or TRUE."""
    found = levels_of(table, column)
    # With three digits after it, a comma may mark thousands.
    pointed = {re.sub(r"^([-+]?\d+),(\d{1,2})$", r"\1.\2", level): level for level in fitted} | {n: n for n in fitted}
    values = {value: pointed[code] for value, code in level_values(list(pointed)).items()}
    known = set(fitted)
    truths = {level.lower(): level for level in fitted if level.lower() in ("true", "false")}
    numbers = np.full(len(found.names) + 1, np.nan)
    if column.numbers is not None:
        numbers[found.codes] = column.numbers

    def level(name: str, value: float) -> str:
        if name in known:
            return name
        if np.isnan(value) and _PLAIN_NUMBER.fullmatch(name):
            value = float(name)
        return values.get(value) or truths.get(name.lower(), name)

    return Levels(tuple(map(level, found.names, numbers.tolist())), found.codes)


def _unseen_note(feature: FittedFeature, table: Table, rows: Indices) -> str:
    found = levels_of(table, table.column(feature.name))
    totals = np.bincount(found.codes[rows])
    commonest = [found.names[code] for code in np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]]
    written = set(map(folded, commonest))
    alike = [level for level in feature.levels or () if folded(level) in written]
    return (
        f"{count(len(rows), 'row')} with an unseen level of “{feature.name}”, labeled as matching none of the "
        f"fitted levels: {quoted(commonest)}."
        + (f" Letter case and spacing count: the fit has {quoted(alike)}." if alike else "")
    )


def _number_notes(feature: FittedFeature, numbers: np.ndarray) -> list[str]:
    notes, name = [], feature.name
    if feature.fill is not None and (gaps := int(np.isnan(numbers).sum())):
        notes.append(f"{count(gaps, 'gap')} in “{name}” filled with the fitted value, {number(feature.fill)}.")
    if feature.floor is not None and (raised := int((numbers < feature.floor).sum())):
        notes.append(f"{count(raised, 'value')} of “{name}” raised to the fitted floor, {number(feature.floor)}.")
    if feature.cap is not None and (lowered := int((numbers > feature.cap).sum())):
        notes.append(f"{count(lowered, 'value')} of “{name}” lowered to the fitted cap, {number(feature.cap)}.")
    return notes
