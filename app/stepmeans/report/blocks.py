"""What a report is made of. All text is plain: the HTML and PDF writers never read it as markup."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]
    """Each label with its value."""


@dataclass(frozen=True)
class TableBlock:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    text_columns: Sequence[int] = (0,)
    """These are set to the left and may wrap. The others are numbers, set to the right."""
    total: bool = False
    """Whether the last row is a total."""
    swatches: Sequence[str] = field(default=())
    """A color, as #rrggbb, to put before each of the first rows."""


@dataclass(frozen=True)
class Picture:
    png: bytes
    caption: str


Block = Paragraph | Bullets | Facts | TableBlock | Picture


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: Sequence[Section]
