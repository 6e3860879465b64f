"""What it takes, besides the import choices, to write a text file as its own program would."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextStyle:
    header: str | None
    """The line with the names as it was written, without its line end."""
    line_end: str
    byte_order_mark: bytes
    columns: tuple[str | None, ...] = ()
    """For each cell of a line, the name of its column in the Table, or None for one that is always empty."""
