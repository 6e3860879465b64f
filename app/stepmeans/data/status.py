"""Which rows cannot be clustered, and why."""

import numpy as np

from stepmeans.core.arrays import Indices, Mask
from stepmeans.data.table import Table
from stepmeans.data.words import count


class LeftOut:
    """Each row's first reason. Built up with `add`, and read only from then on."""

    def __init__(self, table: Table) -> None:
        self.codes = np.zeros(table.row_count, np.int16)
        """For each row of the Table, its place in `reasons`."""
        self.reasons = [""]
        for row, reason in table.not_data.items():
            self.codes[row] = self._code(reason)
        self._told = set(self.reasons)  # The Table's own notes cover these.

    def add(self, rows: Mask, reason: str) -> None:
        if rows.any():
            self.codes[rows & (self.codes == 0)] = self._code(reason)

    def kept(self) -> Indices:
        return np.flatnonzero(self.codes == 0)

    def reason(self, row: int) -> str:
        return self.reasons[self.codes[row]]

    def counts(self) -> dict[str, int]:
        totals = np.bincount(self.codes[self.codes > 0], minlength=len(self.reasons)).tolist()
        return {reason: total for reason, total in zip(self.reasons, totals, strict=True) if total}

    def notes(self) -> list[str]:
        counts = self.counts().items()
        return [f"{count(total, 'row')} left out: {reason}." for reason, total in counts if reason not in self._told]

    def _code(self, reason: str) -> int:
        if reason not in self.reasons:
            self.reasons.append(reason)
        return self.reasons.index(reason)
