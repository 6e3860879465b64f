"""What every format is read into: a rectangle of cells under a header, not yet interpreted."""

from dataclasses import dataclass, field

import pyarrow as pa

from stepmeans.core.arrays import Floats, Indices
from stepmeans.data.arrow import float_text, take
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.text_style import TextStyle

PREVIEW_ROWS = 1000


@dataclass(eq=False)
class GridColumn:
    heading: str
    text: pa.ChunkedArray | None
    """None where the `values` say it all."""
    values: Floats | None = None
    """Numbers that the file stores as numbers, which need no parsing; NaN elsewhere."""
    stored: pa.ChunkedArray | None = None
    place: int = 0
    """Among the cells of a line of text."""

    def __len__(self) -> int:
        return len(self.cells if self.values is None else self.values)

    @property
    def cells(self) -> pa.ChunkedArray:
        if self.text is None:
            assert self.values is not None
            self.text = pa.chunked_array([float_text(self.values)])
        return self.text

    def take(self, rows: Indices) -> pa.Array:
        """Return the text of these rows alone."""
        return (
            float_text(self.values[rows]) if self.text is None and self.values is not None else take(self.cells, rows)
        )


@dataclass(eq=False)
class Grid:
    columns: list[GridColumn]
    choices: ImportChoices
    notes: list[str] = field(default_factory=list)
    typed: bool = False
    """Written by a program with a schema, so there are no margins to look for."""
    complete: bool = True
    """False where reading stopped early, for a preview."""
    sheets: tuple[str, ...] = ()
    style: TextStyle | None = None

    @property
    def row_count(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, start: int, stop: int) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells[start:stop].to_pylist() for column in self.columns), strict=True))
