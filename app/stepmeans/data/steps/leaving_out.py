"""The filter for rows that were picked by hand, and so have no formula in common."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from stepmeans.core.arrays import Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.settings.row_numbers import RowNumbers, ranges_in
from stepmeans.data.status import RowCode
from stepmeans.data.steps.step import Reader, Step
from stepmeans.data.table import Table
from stepmeans.data.words import count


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
    ranges = ranges_in(text)
    if ranges.max(initial=0) > row_count:
        raise Refusal(f"There is no row {ranges.max():,} to leave out: the table has {count(row_count, 'row')}.")
    opened, closed = (np.bincount(ends, minlength=row_count + 1) for ends in (ranges[:, 0] - 1, ranges[:, 1]))
    return np.flatnonzero(np.cumsum(opened - closed))
