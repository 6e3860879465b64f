"""The one printer: result tables as aligned text."""

from collections.abc import Sequence

from stepmeans.analysis.results.result_table import ResultTable

_MOST_COLUMNS = 10
"""A table with more, and with fewer lines than columns, is printed on its side."""


def summary_text(headline: str, tables: Sequence[ResultTable], notes: Sequence[str]) -> str:
    parts = ["\n".join(map(_printable, headline.splitlines())), *map(table_text, tables)]
    return "\n\n".join(filter(None, [*parts, "\n".join(f"Note: {_printable(note)}" for note in notes)]))


def table_text(table: ResultTable) -> str:
    lines = [list(map(_printable, line)) for line in ([column.title for column in table.columns], *table.cells())]
    to_left = [place == 0 or column.is_text for place, column in enumerate(table.columns)]
    if len(table.columns) > max(_MOST_COLUMNS, len(lines)):
        lines, to_left = [list(line) for line in zip(*lines, strict=True)], [place == 0 for place in range(len(lines))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    rows = (
        "  ".join(c.ljust(w) if left else c.rjust(w) for c, w, left in zip(line, widths, to_left, strict=True)).rstrip()
        for line in lines
    )
    return "\n".join([*map(_printable, filter(None, [table.title, table.headline])), *rows])


def _printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return text if text.isprintable() else "".join(character if character.isprintable() else " " for character in text)
