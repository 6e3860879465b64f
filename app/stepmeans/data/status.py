"""Each row's one status: in use, or set aside for a reason."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepmeans.core.arrays import Indices, Mask
from stepmeans.data.words import count


class RowCode(StrEnum):
    """Each value is the code's wording, with a place for the column that it concerns."""

    IN_USE = ""
    TOTAL = "totals row"
    REPEATED_HEADER = "repeated header"
    NOT_DATA = "not data"
    HIDDEN = "hidden in the sheet"
    FILTERED = "removed by the filter"
    EARLIEST = "the earliest row has no change"
    GAP = "no value in {}"
    NO_LOG = "{} is zero or negative, so it has no log"
    TOO_LARGE = "{} is too large to compute with"
    UNSEEN = "the fit never saw this {}"
    HELD_OUT = "held out"


NOT_DATA = frozenset({RowCode.TOTAL, RowCode.REPEATED_HEADER, RowCode.NOT_DATA, RowCode.HIDDEN})
"""The reader sets these rows aside. They have no numbers and no levels."""
OUT_OF_SCOPE = NOT_DATA | {RowCode.FILTERED, RowCode.EARLIEST}
"""These rows are no part of the portfolio that is studied, so no total covers them."""
LABELED = frozenset({RowCode.IN_USE, RowCode.HELD_OUT})


class RowReason(NamedTuple):
    code: RowCode
    column: str = ""

    def __str__(self) -> str:
        return self.code.format(self.column)


@dataclass(frozen=True, eq=False)
class RowStatus:
    places: NDArray[np.int16]
    """For each row of the Table, the place of its reason in `reasons`."""
    reasons: tuple[RowReason, ...] = (RowReason(RowCode.IN_USE),)

    @classmethod
    def in_use(cls, rows: int) -> "RowStatus":
        return cls(np.zeros(rows, np.int16))

    def marked(self, rows: Mask | Indices, code: RowCode, column: str = "") -> "RowStatus":
        """Return the status with this reason for those rows. A row that is already left out keeps its own."""
        rows = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        rows = rows[np.array([reason.code in LABELED for reason in self.reasons])[self.places[rows]]]
        if not len(rows):
            return self
        reason, places = RowReason(code, column), self.places.copy()
        reasons = self.reasons if reason in self.reasons else (*self.reasons, reason)
        places[rows] = reasons.index(reason)
        return RowStatus(places, reasons)

    def has(self, codes: Collection[RowCode]) -> Mask:
        """Return which rows have one of these codes."""
        wanted = np.array([reason.code in codes for reason in self.reasons])
        return wanted[self.places] if wanted[1:].any() else (self.places == 0) & wanted[0]

    def labeled(self) -> Indices:
        """Return the rows that get a cluster."""
        return np.flatnonzero(self.has(LABELED))

    def reason(self, row: int) -> RowReason:
        return self.reasons[self.places[row]]

    def left_out(self) -> dict[RowReason, int]:
        """Return how many rows get no cluster, by reason."""
        if len(self.reasons) == 1:
            return {}
        totals = np.bincount(self.places[self.places > 0], minlength=len(self.reasons)).tolist()
        return {r: total for r, total in zip(self.reasons, totals, strict=True) if total and r.code not in LABELED}

    def commonest_reason(self) -> str:
        counts = self.left_out()
        return str(max(counts, key=counts.__getitem__, default="it has no rows"))

    def notes(self, unit: str = "row") -> list[str]:
        """Return a sentence for each reason to leave rows out. The reader writes its own."""
        counts = self.left_out().items()
        return [f"{count(total, unit)} left out: {r}." for r, total in counts if r.code not in NOT_DATA]
