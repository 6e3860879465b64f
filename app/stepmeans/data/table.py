"""A table as it was read: every cell's text, and the numbers behind the cells that hold one."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa

from stepmeans.core.arrays import Floats, Mask
from stepmeans.core.errors import Refusal
from stepmeans.data.arrow import blank
from stepmeans.data.import_choices import ImportChoices

ColumnKind = Literal["number", "text", "date", "empty"]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: ColumnKind
    cells: pa.ChunkedArray
    """Strings as written, never null."""
    numbers: Floats | None = None
    """For a column of numbers: finite, or NaN where the cell is missing or the row is not data."""
    set_aside: str = ""
    """Why a column of numbers is not a feature by default, such as "identifier: a running count"."""
    stored: pa.ChunkedArray | None = None
    """The column in its own type, where the file has types (Parquet)."""

    def cell(self, row: int) -> str:
        return str(self.cells[row].as_py())

    def missing(self) -> Mask:
        """Rows without a value. In text only a blank is missing: "NA" may well be a region."""
        return blank(self.cells) if self.numbers is None else np.isnan(self.numbers)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    """Names are unique."""
    path: Path | None = None
    sha256: str = ""
    pasted: str | None = None
    """The text itself, where it came from no file."""
    choices: ImportChoices = field(default_factory=ImportChoices)
    not_data: Mapping[int, str] = field(default_factory=dict)
    """Rows that keep their place but are never analyzed, with the reason: {40: "totals row"}."""
    notes: tuple[str, ...] = ()
    """Sentences on whatever the reader assumed or set aside."""

    @property
    def row_count(self) -> int:
        return len(self.columns[0].cells)

    @property
    def data_row_count(self) -> int:
        return self.row_count - len(self.not_data)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> Column:
        return self.columns[self.names.index(match_name(name, self.names, self.name))]


def folded(name: str) -> str:
    """Without what a reader takes for no difference: letter case, spacing, and how an accent is encoded."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def match_name(wanted: str, names: Sequence[str], where: str) -> str:
    """Find a name whatever its letter case or surrounding spaces, unless that is ambiguous."""
    if wanted in names:
        return wanted
    matches = [name for name in names if folded(name) == folded(wanted)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise Refusal(f"“{wanted}” could mean {' or '.join(f'“{name}”' for name in matches)}. Type the name exactly.")
    if close := similar_name(wanted, names):
        raise Refusal(f"There is no column “{wanted}” in {where}. Did you mean “{close}”?")
    listed = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
    raise Refusal(f"There is no column “{wanted}” in {where}. Choose from: {listed}.")


def similar_name(wanted: str, names: Sequence[str]) -> str | None:
    """What a mistyped name may have meant, in any letter case."""
    by_folded = {folded(name): name for name in names}
    return next((by_folded[close] for close in get_close_matches(folded(wanted), by_folded, n=1)), None)
