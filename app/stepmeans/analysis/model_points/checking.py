"""Testing model points on the portfolio's own columns, and on other tables that hold the same policies."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from stepmeans.analysis.model_points.points import ModelPoints
from stepmeans.analysis.model_points.totals import MET, Role, Total, Totals, Unmatched, add_up
from stepmeans.analysis.recipe import quantities
from stepmeans.analysis.recipe.defaults import is_category
from stepmeans.analysis.recipe.parts import MAX_LEVELS
from stepmeans.analysis.recipe.quantities import Quantity
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.arrays import Floats, Mask
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data import arrow
from stepmeans.data.keys import BY_VALUE_NOTE, key_fault, match_rows
from stepmeans.data.names import folded
from stepmeans.data.status import LABELED, OUT_OF_SCOPE
from stepmeans.data.table import Column, Table
from stepmeans.data.words import count, quoted

ROW_COUNT = "Row count"
_SAMPLE = 5_000
_ROUNDED = 1e-4
_ERROR_CELL = r"(?i)^\s*(?:#[a-z0-9/_]+[!?]|#n/a|err:[0-9]+|[+-]?inf)\s*$"


class Checker:
    def __init__(self, points: ModelPoints, key: str | None, progress: Progress = QUIET) -> None:
        self._points, self._key, self._progress = points, key, progress
        fit, table = points.fit, points.table
        self._wanted = quantities.wanted_columns(table, fit.recipe)
        self._in_scope = ~table.status.has(OUT_OF_SCOPE)
        self._left_out = np.flatnonzero(self._in_scope & ~fit.prepared.status.has(LABELED))
        self._sample = np.union1d(points.rows, fit.rows[:: len(fit.rows) // _SAMPLE + 1])
        calibrated = quantities.quantities(table, fit.recipe, self._wanted if points.settings.calibrate else ())
        self._span = _span([quantity.values[self._sample] for quantity in calibrated], len(self._sample))
        self._bases: dict[str, tuple[Floats, Mask | bool]] = {}
        """By total, each row's amount in the first table that had it, and the rows that this table lacked."""

    def portfolio(self) -> Totals:
        table, recipe, settings = self._points.table, self._points.fit.recipe, self._points.settings
        roles: dict[str, Role] = dict.fromkeys(quantities.feature_columns(table, recipe), "feature")
        roles |= dict.fromkeys(self._wanted, "calibrated" if settings.calibrate else "feature")
        # Each segment keeps its row count by construction, so that is no test.
        tested, untested = self._testable(table, roles.keys())
        listed = [name for name in tested if name in roles or name not in settings.segments]
        lines, notes = self._lines(quantities.quantities(table, recipe, listed), roles)
        if recipe.key and (fault := key_fault(table, table.column(recipe.key))):
            notes.append(f"{fault}, so the key alone does not name every row.")
        rows = add_up(self._points, ROW_COUNT, "calibrated", np.ones(table.row_count), self._left_out)
        errors = _errors(table, listed, self._in_scope)
        return Totals(table.name, (rows, *lines), tuple(notes), table.path, table.sha256, Unmatched(), untested, errors)

    def other(self, table: Table) -> Totals:
        points, recipe = self._points, self._points.fit.recipe
        matching = match_rows(points.table, table, self._key)
        tested, untested = self._testable(table, ())
        if not tested:
            raise Refusal(f"{table.name} has no column to add up, besides its key. Choose another file.")
        rows, weights = matching.rows, quantities.row_weights(points.table, recipe)
        absent = rows < 0

        def matched() -> Iterable[Quantity]:
            for name in tested:
                for theirs in quantities.quantities_of(table, recipe.feature(name)):
                    ours = replace(theirs, values=np.where(absent, 0.0, theirs.values[rows]))
                    yield from quantities.with_weighted(ours, recipe.row_weight, weights)

        lines, notes = self._lines(matched(), {}, absent)
        extra = table.data_row_count - int((~absent).sum())
        unmatched = Unmatched(int((absent & self._in_scope).sum()), int(absent[points.rows].sum()), extra)
        notes = [*_unmatched_notes(unmatched), *notes, *([BY_VALUE_NOTE] if matching.by_value else []), *table.notes]
        errors = _errors(table, tested, np.isin(np.arange(table.row_count), rows[self._in_scope]))
        return Totals(table.name, tuple(lines), tuple(notes), table.path, table.sha256, unmatched, untested, errors)

    def _testable(self, table: Table, wanted: Collection[str]) -> tuple[list[str], tuple[str, ...]]:
        """Return the columns that get a total, and each of the others with its reason. The key needs none."""
        tested, untested = [], []
        for column in table.columns:
            self._progress.check()
            if column.name in wanted:
                tested.append(column.name)
            elif folded(column.name) != folded(self._key or ""):
                if reason := _reason_against(table, column, self._points.fit.recipe):
                    untested.append(f"“{column.name}” ({reason})")
                else:
                    tested.append(column.name)
        return tested, tuple(untested)

    def _lines(
        self, found: Iterable[Quantity], roles: dict[str, Role], absent: Mask | bool = False
    ) -> tuple[list[Total], list[str]]:
        lines, gappy = [], []
        for quantity in found:
            self._progress.check()
            role = roles.get(quantity.column, "independent")
            total = add_up(self._points, quantity.name, role, quantity.values, self._left_out)
            # Each segment keeps its row count by construction.
            is_segment = folded(quantity.column) in map(folded, self._points.settings.segments) and not total.miss
            if role != "calibrated" and (is_segment or self._is_implied(total, quantity.values[self._sample])):
                total = replace(total, role="implied")
            if self._points.settings.checks:
                total = replace(total, impact=self._impact(total, quantity.values, absent))
            is_level = quantity.name.startswith(f"{quantity.column}: ")
            lines.append(replace(total, mix_of=quantity.column) if is_level else total)
            gappy += [quantity.name] if quantity.blanks else []
        return lines, [f"Blank cells count as 0 in the totals of {quoted(gappy)}."] if gappy else []

    def _impact(self, total: Total, values: Floats, absent: Mask | bool) -> Total | None:
        """A policy that either table lacks has no impact."""
        base, lacked = self._bases.setdefault(folded(total.name), (values, absent))
        if base is values:
            return None
        differences = np.where(absent | lacked, 0.0, values - base)
        impact = add_up(self._points, total.name, total.role, differences, self._left_out)
        return impact if impact.gross > MET * total.gross else None

    def _is_implied(self, total: Total, sample: Floats) -> bool:
        """Whether it is a constant plus multiples of calibrated columns, but for rounding to cents or the like."""
        if abs(total.miss) > _ROUNDED * total.gross:
            return False
        centered = sample - sample.mean()
        rest = centered - self._span @ (centered @ self._span)
        return bool(np.linalg.norm(rest) <= _ROUNDED * np.linalg.norm(centered) + 1e-12 * np.linalg.norm(sample))


def _span(columns: list[Floats], rows: int) -> Floats:
    """(rows, rank) an orthonormal basis of the centered columns."""
    varying = [(column - column.mean()) / np.ptp(column) for column in columns if np.ptp(column)]
    if not varying:
        return np.zeros((rows, 0))
    basis, sizes, _ = np.linalg.svd(np.column_stack(varying), full_matrices=False)
    return basis[:, sizes > 1e-9 * sizes[0]]


def _unmatched_notes(unmatched: Unmatched) -> list[str]:
    notes = []
    if unmatched.policies:
        among = f", {count(unmatched.points, 'model point')} among them," if unmatched.points else ""
        notes.append(f"{count(unmatched.policies, 'row')} of the portfolio{among} not found here: counted as 0.")
    if unmatched.rows:
        notes.append(f"{count(unmatched.rows, 'row')} here not found in the portfolio: kept out of the totals.")
    return notes


def _reason_against(table: Table, column: Column, recipe: Recipe) -> str:
    if column.kind in ("date", "empty"):
        return "dates" if column.kind == "date" else "empty"
    if column.ratio:
        return "a ratio"
    if is_category(table, recipe.feature(column.name)):
        levels = pc.count_distinct(column.cells).as_py()
        return f"{levels:,} different values" if levels > MAX_LEVELS else ""
    return column.set_aside or ""


def _errors(table: Table, names: Iterable[str], counted: Mask) -> tuple[str, ...]:
    """An amount that a model failed to work out is not 0, so no total over it can be trusted."""
    errors = []
    for column in map(table.column, names):
        if column.text is not None and len(
            missing := np.flatnonzero(counted & (column.missing() | (column.kind == "text")))
        ):
            pattern = _ERROR_CELL if column.kind == "text" else rf"{_ERROR_CELL}|^\s*-?nan\s*$"
            rows = missing[arrow.matches(arrow.take(column.cells, missing), pattern)]
            rows = np.union1d(rows, column.unreadable[counted[column.unreadable]])
            if len(rows):
                first = f"“{column.cell(int(rows[0]))[:40]}” in row {rows[0] + 1:,}"
                errors.append(
                    f"“{column.name}” of {table.name} has {count(len(rows), 'cell')} in error, first {first}."
                )
    return tuple(errors)
