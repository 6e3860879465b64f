"""What every data step has in common. None drops, adds or reorders a row of the export."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import ClassVar

from stepmeans.core.arrays import Indices
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.inputs import Input
from stepmeans.data.table import Column, StepOutcome, Table
from stepmeans.data.value import Value

Reader = Callable[[Input, Progress], Table]
"""Reads a table beside the main one."""


class Step(Value, frozen=True):
    only_for_fitting: ClassVar[bool] = False
    """Whether new rows are labeled without it."""
    singles_out: ClassVar[str] = "got no value"
    """What befell the rows of its outcome."""

    @property
    def title(self) -> str:
        raise NotImplementedError

    def run(self, table: Table, read: Reader, progress: Progress) -> Table:
        raise NotImplementedError

    def recorded(
        self,
        table: Table,
        summary: str,
        rows: Indices,
        read: Iterable[str],
        added: Sequence[Column] = (),
        notes: Sequence[str] = (),
        details: object = None,
    ) -> Table:
        """Return the table with the added columns, and with this step in its history."""
        new = {column.name: column for column in added}
        outcome = StepOutcome(self, self.title, summary, rows, tuple(read), tuple(new), tuple(notes), details)
        # An exported file already has the computed columns, which are then worked out afresh.
        kept = [replace(new.pop(c.name), before=c.before or c) if c.name in new else c for c in table.columns]
        return replace(table, columns=(*kept, *new.values()), history=(*table.history, outcome))
