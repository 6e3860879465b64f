"""What every format is read into: a rectangle of cells under a header, not yet interpreted."""

from dataclasses import dataclass, field

import pyarrow as pa

from stepmeans.core.arrays import Floats
from stepmeans.data.import_choices import ImportChoices

PREVIEW_ROWS = 1000


@dataclass(eq=False)
class GridColumn:
    heading: str
    cells: pa.ChunkedArray
    values: Floats | None = None
    """Numbers that the file stores as numbers, which need no parsing; NaN elsewhere."""
    stored: pa.ChunkedArray | None = None


@dataclass(eq=False)
class Grid:
    columns: list[GridColumn]
    choices: ImportChoices
    notes: list[str] = field(default_factory=list)
    typed: bool = False
    """Written by a program with a schema, so there are no margins to look for."""
    complete: bool = True
    """False where reading stopped early, for a preview."""

    @property
    def row_count(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    def rows(self, start: int, stop: int) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells[start:stop].to_pylist() for column in self.columns), strict=True))
