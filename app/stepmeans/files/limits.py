"""How large a table may be, checked before the memory is spent."""

from stepmeans.core.errors import TooLarge
from stepmeans.core.runtime.memory import require_memory

MAX_ROWS = 50_000_000
MAX_COLUMNS = 10_000
MAX_LINE_BYTES = 16 * 2**20
BYTES_PER_CELL = 12
"""Beside its text, a cell takes an offset and a number."""


def check_shape(rows: float = 0, columns: int = 0) -> None:
    if columns > MAX_COLUMNS:
        raise TooLarge(f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Remove some columns.")
    if rows > MAX_ROWS:
        raise TooLarge(f"The table has more rows than the limit of {MAX_ROWS:,}. Split it, or take a sample.")


def check_memory(needed: float) -> None:
    """Refuse if this many more bytes will not fit."""
    require_memory(needed, "The table", "Close other programs, or remove rows or columns that you do not need.")
