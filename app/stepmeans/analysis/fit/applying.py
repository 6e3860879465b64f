"""Labeling new rows with a fitted Rule. Nothing is learned from them."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.labeling import Labeling
from stepmeans.analysis.fit.lookup import Lookup
from stepmeans.analysis.fit.preparation import read_features, standardized
from stepmeans.analysis.fit.rule import Rule
from stepmeans.analysis.fit.space import UNSEEN, FittedFeature
from stepmeans.core.arrays import Indices, Mask
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.candidates import Candidates
from stepmeans.core.lloyd.nearest import own_distances
from stepmeans.core.lloyd.points import ROUNDING, prepare
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.formulas.parsing import FormulaError
from stepmeans.data.inputs import Input
from stepmeans.data.levels import levels_of
from stepmeans.data.names import folded
from stepmeans.data.status import RowCode, RowStatus
from stepmeans.data.steps.formula import Formula
from stepmeans.data.steps.step import Reader
from stepmeans.data.table import Table, require_columns, table_notes
from stepmeans.data.tariff.roles import LOCATION
from stepmeans.data.words import count, quoted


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


def apply_rule(rule: Rule, table: Table, progress: Progress = QUIET, read_other: Reader | None = None) -> Applied:
    """`table` is as it was read. `read_other` finds the tables that the Rule joins."""
    progress.report("Labeling")
    require_columns(list(rule.sources), table)
    table = _after_steps(rule, table, read_other, progress)
    if rule.lookup:
        return _looked_up(rule, rule.lookup, table)
    read, status = read_features(rule.space, table, progress)
    if rule.weight_gaps and table.has(rule.weight_gaps):
        status = status.marked(np.isnan(table.numbers(rule.weight_gaps)), RowCode.GAP, rule.weight_gaps)
    candidates = Candidates(rule.precedence)
    if rule.segments:
        segments = rule.segments.of_rows(table)
        status = status.marked(segments < 0, RowCode.UNSEEN, "segment")
        candidates = Candidates(rule.precedence, segments, np.array(rule.segments.of_clusters, np.int32))
    rows = _labeled(status, table)
    z = standardized(rule.space, read, rows, progress)
    points = prepare(z, None, ROUNDING, progress).with_multipliers(rule.space.multipliers)
    labels = candidates.take(rows).nearest(points, rule.centroids, progress)
    distances = own_distances(points, rule.centroids, labels)
    farther = distances > rule.reach[labels] * (1 + 1e-9) + ROUNDING**2 * rule.space.multipliers.max() ** 2

    notes, unseen = [*table_notes(table), *status.notes()], {}
    for feature, values in zip(rule.space.features, read, strict=True):
        progress.check()
        if feature.multiplier and feature.levels is None:
            notes += feature.transform_notes(values[rows], "the fitted")
        elif feature.multiplier and len(strangers := rows[values[rows] == UNSEEN]):
            unseen[feature.name] = len(strangers)
            notes.append(_unseen_note(feature, table, strangers))
    if farther.any():
        notes.append(f"{count(int(farther.sum()), 'row')} farther out than any fitted row of the same cluster.")
    labeling = Labeling(table, rows, labels, distances, z, rule.components, status, rule.cluster_names)
    return Applied(rule, labeling, farther, unseen, tuple(notes))


def _looked_up(rule: Rule, lookup: Lookup, table: Table) -> Applied:
    labels, notes = lookup.labels(table)
    status = table.status.marked(labels == -1, RowCode.GAP, lookup.key or LOCATION)
    status = status.marked(labels == -3, RowCode.GAP, f"the fit for this {lookup.key}")
    rows = _labeled(status := status.marked(labels == -2, RowCode.UNSEEN, lookup.key), table)
    labeling = Labeling(table, rows, labels[rows], None, None, rule.components, status, rule.cluster_names)
    return Applied(rule, labeling, np.zeros(len(rows), np.bool_), {}, (*table_notes(table), *status.notes(), *notes))


def _labeled(status: RowStatus, table: Table) -> Indices:
    if not len(rows := status.labeled()):
        reason = status.commonest_reason()
        raise Refusal(f"No row of {table.name} can be labeled: {reason}. Complete the data, or choose another file.")
    return rows


def _after_steps(rule: Rule, table: Table, read_other: Reader | None, progress: Progress) -> Table:
    def nothing(file: Input, _: Progress) -> Table:
        raise Refusal(f"The clusters rest on a join with {file.name}, which was not given.")

    place = rule.lookup.location.columns if rule.lookup and rule.lookup.location and rule.lookup.key else ()
    for step in rule.steps:
        # New rows need no row weight, and a known key no location, so those formulas may lack their columns.
        is_optional = isinstance(step, Formula) and step.name in (rule.weight_gaps, *place)
        with suppress(*([FormulaError] if is_optional else [])):
            table = step.run(table, read_other or nothing, progress)
    return table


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
