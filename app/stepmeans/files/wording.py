"""Small pieces of the notes and refusals about files."""

from collections.abc import Sequence


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"


def listed(items: Sequence[str], total: int | None = None, most: int = 5) -> str:
    """The first few items, and how many more there are of `total`."""
    more = (len(items) if total is None else total) - len(items[:most])
    return ", ".join(items[:most]) + (f" and {more:,} more" if more else "")


def row_text(row: Sequence[str]) -> str:
    return quoted(", ".join(cell.strip() for cell in row if cell.strip()))
