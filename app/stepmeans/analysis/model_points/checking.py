"""Testing model points on the portfolio's own columns, and on other tables that hold the same policies."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from stepmeans.analysis.model_points import quantities
from stepmeans.analysis.model_points.points import ModelPoints
from stepmeans.analysis.model_points.quantities import Quantity
from stepmeans.analysis.model_points.totals import Role, Total, Totals, Unmatched, add_up
from stepmeans.core.arrays import Floats, Mask
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.keys import key_fault, match_rows
from stepmeans.data.table import Table
from stepmeans.data.words import count, quoted

ROW_COUNT = "Row count"
_SAMPLE = 5_000
_ROUNDED = 1e-4


class Checker:
    def __init__(self, points: ModelPoints, key: str | None, progress: Progress = QUIET) -> None:
        self._points, self._key, self._progress = points, key, progress
        table, recipe = points.table, points.recipe
        self._wanted = quantities.wanted_columns(table, recipe, points.settings)
        self._is_data: Mask = np.ones(table.row_count, np.bool_)
        self._is_data[list(table.not_data)] = False
        self._left_out = np.flatnonzero(self._is_data & (points.prepared.status.places > 0))
        rows = points.prepared.rows
        self._sample = np.union1d(points.rows, rows[:: len(rows) // _SAMPLE + 1])
        calibrated = quantities.quantities(table, recipe, self._wanted if points.settings.calibrate else ())
        self._span = _span([quantity.values[self._sample] for quantity in calibrated], len(self._sample))

    def portfolio(self) -> Totals:
        table, recipe, settings = self._points.table, self._points.recipe, self._points.settings
        roles: dict[str, Role] = dict.fromkeys(quantities.feature_columns(recipe), "feature")
        roles |= dict.fromkeys(self._wanted, "calibrated" if settings.calibrate else "feature")
        codes = [*settings.segments, *(feature.name for feature in recipe.features if feature.category)]
        listed = {*roles, *quantities.amount_columns(table, self._key, codes)}
        found = quantities.quantities(table, recipe, [name for name in table.names if name in listed])
        lines, notes = self._lines(found, roles)
        if recipe.notes.key and (fault := key_fault(table, table.column(recipe.notes.key))):
            notes.append(f"{fault}, so the key alone does not name every row.")
        rows = add_up(self._points, ROW_COUNT, "calibrated", np.ones(table.row_count), self._left_out)
        return Totals(table.name, (rows, *lines), tuple(notes), table.path, table.sha256)

    def other(self, table: Table) -> Totals:
        points, recipe = self._points, self._points.recipe
        matching = match_rows(points.table, table, self._key)
        columns = quantities.amount_columns(table, table.column(self._key or "").name)
        if not columns:
            raise Refusal(f"{table.name} has no column of numbers to add up, besides its key. Choose another file.")
        absent, weights = matching.rows < 0, quantities.row_weights(points.table, recipe)

        def matched() -> Iterable[Quantity]:
            for name in columns:
                theirs = quantities.amount(table, name)
                ours = replace(theirs, values=np.where(absent, 0.0, theirs.values[matching.rows]))
                yield from quantities.with_weighted(ours, recipe.row_weight, weights)

        lines, notes = self._lines(matched(), {})
        extra = table.row_count - len(table.not_data) - int((~absent).sum())
        unmatched = Unmatched(int((absent & self._is_data).sum()), int(absent[points.rows].sum()), extra)
        if matching.by_value:
            notes.append("Keys were matched as whole numbers, since leading zeros or decimals differ.")
        notes = [*_unmatched_notes(unmatched), *notes, *table.notes]
        return Totals(table.name, tuple(lines), tuple(notes), table.path, table.sha256, unmatched)

    def _lines(self, found: Iterable[Quantity], roles: dict[str, Role]) -> tuple[list[Total], list[str]]:
        lines, gappy = [], []
        for quantity in found:
            self._progress.check()
            role = roles.get(quantity.column, "independent")
            total = add_up(self._points, quantity.name, role, quantity.values, self._left_out)
            if role != "calibrated" and self._is_implied(total, quantity.values[self._sample]):
                total = replace(total, role="implied")
            lines.append(total)
            gappy += [quantity.name] if quantity.blanks else []
        return lines, [f"Blank cells count as 0 in the totals of {quoted(gappy)}."] if gappy else []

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
