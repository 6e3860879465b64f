"""What a report is made of. All text is plain: the HTML and PDF writers never read it as markup."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from stepmeans.analysis.results.result_table import ResultTable


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_warning: bool = False


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]
    """Each label with its value."""


@dataclass(frozen=True)
class Picture:
    png: bytes
    caption: str


Block = Paragraph | Bullets | Facts | ResultTable | Picture


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    doubts: Sequence[str] = ()
    """What it found against the clusters. The report opens with these."""


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: Sequence[Section]


def with_words(*tables: ResultTable) -> list[Block]:
    """Return each table with its headline above it and its notes below."""
    blocks: list[Block] = []
    for table in tables:
        blocks += [Paragraph(table.headline)] if table.headline else []
        blocks += [replace(table, headline=""), *([Bullets(table.notes)] if table.notes else [])]
    return blocks
