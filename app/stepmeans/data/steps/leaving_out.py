"""The filter for rows that were picked by hand, and so have no formula in common."""

import re
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from stepmeans.core.arrays import Indices
from stepmeans.core.errors import InvalidSetting, Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.settings.forms import each
from stepmeans.data.settings.setting import Columns, Form
from stepmeans.data.status import RowCode
from stepmeans.data.steps.step import Reader, Step
from stepmeans.data.table import Table
from stepmeans.data.words import count

_RANGE = re.compile(r"\s*([1-9]\d{0,11})(?:-([1-9]\d{0,11}))?\s*")
_MOST_LISTED = 60


class RowNumbers(Form):
    """Kept as text, such as 3,7-9, since a Recipe is compared far more often than its steps are run."""

    metavar = "ROWS"

    def read(self, given: Any, table: Columns | None) -> str:
        text = ",".join(map(str, each(given))).replace(" ", "")
        _ranges(text)
        return text

    def describe(self, value: str) -> str:
        return value if len(value) <= _MOST_LISTED else f"{value[:_MOST_LISTED].rpartition(',')[0]} and more"


class LeaveOut(Step, frozen=True):
    only_for_fitting: ClassVar[bool] = True
    singles_out = "left out by hand"
    rows: str

    @property
    def title(self) -> str:
        return f"Leave out rows {RowNumbers().describe(self.rows)}"

    def run(self, table: Table, read: Reader, progress: Progress) -> Table:
        rows = rows_in(self.rows, table.row_count)
        status = table.status.marked(rows, RowCode.FILTERED)
        if not len(status.labeled()):
            raise Refusal(f"That would leave out every row of {table.name}.")
        return self.recorded(replace(table, status=status), f"{count(len(rows), 'row')} removed", rows, ())


def rows_in(text: str, row_count: int) -> Indices:
    """Return the rows that the text names, from 0."""
    ranges = _ranges(text)
    if ranges.max(initial=0) > row_count:
        raise Refusal(f"There is no row {ranges.max():,} to leave out: the table has {count(row_count, 'row')}.")
    opened, closed = (np.bincount(ends, minlength=row_count + 1) for ends in (ranges[:, 0] - 1, ranges[:, 1]))
    return np.flatnonzero(np.cumsum(opened - closed))


def rows_text(rows: Indices) -> str:
    """Return the text for these rows, which are sorted and count from 0."""
    gaps = np.flatnonzero(np.diff(rows) > 1)
    firsts, lasts = rows[np.append(0, gaps + 1)] + 1, rows[np.append(gaps, -1)] + 1
    return ",".join(f"{a}" if a == b else f"{a}-{b}" for a, b in zip(firsts.tolist(), lasts.tolist(), strict=True))


def _ranges(text: str) -> Indices:
    ranges = []
    for part in text.split(",") if text else ():
        if not (found := _RANGE.fullmatch(part)) or int(found[2] or found[1]) < int(found[1]):
            raise InvalidSetting(f"“{part[:20]}” is no row number. Write them from 1, as in 3,7-9.")
        ranges.append((int(found[1]), int(found[2] or found[1])))
    return np.array(ranges, np.int64).reshape(-1, 2)
