"""A table on its way out, handed to a writer a batch of rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa

from stepmeans.core.arrays import Indices
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.arrow import float_text, take, whole
from stepmeans.data.table import Column


@dataclass(frozen=True, eq=False)
class Outgoing:
    originals: list[Column]
    added: dict[str, pa.ChunkedArray]
    """One value for each row that is written."""
    rows: Indices | None
    """None for all, in order."""
    row_count: int
    decimal: str = "."
    """The mark in the text of the input's numbers."""

    @property
    def names(self) -> list[str]:
        return [*(column.name for column in self.originals), *self.added]

    def spans(self, cells: int, progress: Progress) -> Iterator[slice]:
        """Runs of the written rows, of about this many cells each."""
        size = max(100, cells // len(self.names))
        for start in range(0, self.row_count, size):
            progress.report("Writing", start / self.row_count)
            yield slice(start, min(start + size, self.row_count))

    def source_rows(self, span: slice) -> slice | Indices:
        return span if self.rows is None else self.rows[span]

    def pick(self, values: pa.ChunkedArray, span: slice) -> pa.Array:
        """The span's part of a column of the input."""
        return whole(values[span]) if self.rows is None else take(values, self.rows[span])

    def text(self, column: Column, span: slice) -> pa.Array:
        """The span's cells. Numbers without a text get one with a decimal point, for this span alone."""
        if column.text is None and column.numbers is not None:
            return float_text(column.numbers[self.source_rows(span)])
        return self.pick(column.cells, span)
