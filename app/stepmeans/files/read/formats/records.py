"""Splitting text into rows and cells the careful way, which knows its line and lets no quote swallow rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from stepmeans.core.errors import Refusal
from stepmeans.files.read.cell_forms import form_of

LINE = re.compile(r"(?<![^\r\n])([^\r\n]*+)(?:\r\n|\n|\r)")


class Record(NamedTuple):
    cells: list[str]
    line: int
    start: int
    """Its position in the text."""


class UnclosedQuote(Refusal):
    def __init__(self, line: int, start: int = 0, may_close_later: bool = False) -> None:
        super().__init__(
            f"A quote that opens on line {line} is not closed where its cell ends, so rows would run together. "
            "Close or remove it, or say that quotation marks are ordinary text (--plain-quotes)."
        )
        self.line, self.start, self.may_close_later = line, start, may_close_later


def regular_pattern(separator: str) -> str:
    """For RE2: whole lines in which every quoted cell closes properly."""
    mark = rf"\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "{mark}\r\n][^{mark}\r\n]*)?)'
    return rf"\A(?:{cell}[{mark}\r\n])*\z"


def split_records(text: str, separator: str, plain_quotes: bool, line: int = 1) -> Iterator[Record]:
    """`text` ends with a line break. The separator "" gives one cell a row, and " " splits at runs of spaces."""
    mark = re.escape(separator)
    gap = " +" if separator == " " else mark or "(?!)"
    pad = "" if separator == " " else " *"
    ending = rf"(?:(?P<last> *(?:\r\n|\n|\r))|{gap})" if separator == " " else rf"(?:(?P<last>\r\n|\n|\r)|{gap})"
    quoted = re.compile(rf' *"((?:[^"]++|"")*+)"{pad}{ending}')
    bare = re.compile(rf"{' *' if separator == ' ' else ''}([^{mark}\r\n]*){ending}")
    still_open = re.compile(r' *"(?:[^"]++|"")*+\Z')
    position = 0
    while found := LINE.match(text, position):
        start, content = position, found[1]
        if plain_quotes or '"' not in content:
            cells = content.split() or [""] if separator == " " else content.split(separator or "\n")
            yield Record(cells, line, start)
            position, line = found.end(), line + 1
            continue
        cells = []
        while True:
            if cell := quoted.match(text, position):
                cells.append(cell[1].replace('""', '"'))
            else:
                cell = bare.match(text, position)
                assert cell
                # “"Big" Jim” is text as it stands, but a lone opening quote is a fault.
                if cell[1].lstrip(" ").startswith('"') and cell[1].count('"') % 2:
                    raise UnclosedQuote(line, start, bool(still_open.match(text, position)))
                cells.append(cell[1])
            position = cell.end()
            if cell["last"]:
                break
        lines = [content] if position == found.end() else LINE.findall(text, start, position)
        if len(lines) > 1 and _are_rows(lines, separator, len(cells)):
            raise UnclosedQuote(line)
        yield Record(cells, line, start)
        line += len(lines)


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Two stray quotes, such as ditto marks, pair up into one cell. Then each line is a whole row with its numbers."""
    rows = [line.split(separator or "\n") for line in lines]
    if any(len(row) != width for row in rows):
        return False
    return any(all(form_of(cell) == "number" for cell in column) for column in zip(*rows, strict=True))
