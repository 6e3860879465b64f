"""Labeling new rows with a fitted Rule. Nothing is learned from them."""

from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.labeling import Labeling
from stepmeans.analysis.fit.preparation import standardized
from stepmeans.analysis.fit.rule import Rule, needed_columns, source_columns
from stepmeans.analysis.fit.space import UNSEEN, FittedFeature
from stepmeans.core.arrays import Floats, Indices, Labels, Mask
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.nearest import nearest_labels, own_distances
from stepmeans.core.lloyd.points import ROUNDING, prepare
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.levels import as_fitted, levels_of
from stepmeans.data.names import folded
from stepmeans.data.status import RowCode, RowStatus
from stepmeans.data.table import Table, absent_columns, require_columns
from stepmeans.data.words import count, number, quoted

_LARGEST_COORDINATE = 1e90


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
    status, read = table.status, []
    for feature in rule.space.features:
        progress.check()
        values, status = _read(feature, table, status)
        read.append(values)
    if rule.weight_gaps and not absent_columns(source_columns(rule.weight_gaps), table):
        status = status.marked(np.isnan(rule.weight_gaps.read(table)), RowCode.GAP, rule.weight_gaps.name)
    rows = status.labeled()
    if not len(rows):
        reason = status.commonest_reason()
        raise Refusal(f"No row of {table.name} can be labeled: {reason}. Complete the data, or choose another file.")

    z = standardized(rule.space, read, rows, progress)
    points = prepare(z, None, ROUNDING, progress).with_multipliers(rule.space.multipliers)
    labels = nearest_labels(points, rule.centroids, progress)
    distances = own_distances(points, rule.centroids, labels)
    farther = distances > rule.reach[labels] * (1 + 1e-9) + ROUNDING**2 * rule.space.multipliers.max() ** 2

    notes, unseen = [*table.notes, *status.notes()], {}
    for feature, values in zip(rule.space.features, read, strict=True):
        progress.check()
        if feature.multiplier and feature.levels is None:
            notes += _number_notes(feature, values[rows])
        elif feature.multiplier and len(strangers := rows[values[rows] == UNSEEN]):
            unseen[feature.name] = len(strangers)
            notes.append(_unseen_note(feature, table, strangers))
    if farther.any():
        notes.append(f"{count(int(farther.sum()), 'row')} farther out than any fitted row of the same cluster.")
    labeling = Labeling(table, rows, labels, distances, z, rule.components, status, rule.cluster_names)
    return Applied(rule, labeling, farther, unseen, tuple(notes))


def share_change(change: float) -> str:
    """In percentage points."""
    return f"{100 * change:+z.1f} pts"


def _read(feature: FittedFeature, table: Table, status: RowStatus) -> tuple[Floats | Labels, RowStatus]:
    if not feature.multiplier:
        return np.full(table.row_count, np.nan if feature.levels is None else -1), status
    if feature.levels is not None:
        codes = feature.recode(as_fitted(table, table.column(feature.name), feature.levels))
        status = status.marked(codes == -1, RowCode.GAP, feature.name)
        return codes, status
    numbers = np.asarray(feature.read(table), np.float64)
    if feature.fill is None:
        status = status.marked(np.isnan(numbers), RowCode.GAP, feature.name)
    own = feature.transform(numbers)
    if feature.log:
        status = status.marked(np.isnan(own), RowCode.NO_LOG, feature.name)
    if feature.spread:
        limit = _LARGEST_COORDINATE * feature.spread / max(feature.multiplier, 1.0)
        status = status.marked(np.abs(own - feature.centers[0]) > limit, RowCode.TOO_LARGE, feature.name)
    return numbers, status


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
