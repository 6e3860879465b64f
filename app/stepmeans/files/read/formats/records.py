"""Finding the separator, and mending quotes so that any CSV parser splits the lines alike."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from stepmeans.core.errors import Refusal
from stepmeans.files.limits import MAX_LINE_BYTES
from stepmeans.files.read.cell_forms import form_of, published_form

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
NO_SEPARATOR = "\x1f"


class UnclosedQuote(Refusal):
    def __init__(self, line: int) -> None:
        super().__init__(
            f"A quote that opens on line {line} is not closed where its cell ends, so rows would run together. "
            "Close or remove it, or say that quotation marks are ordinary text (--plain-quotes)."
        )


def lines_of(text: str) -> list[str]:
    """Unlike `splitlines`, this leaves form feeds and the like inside their cells."""
    return io.StringIO(text, newline="").readlines()


def split_records(text: str, separator: str, plain_quotes: bool, line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with its line. The separator "" gives one cell a row, and " " splits at runs of spaces."""
    lines, mark, done = lines_of(text), separator or NO_SEPARATOR, 0
    for at, each in enumerate(lines if mark == " " else ()):
        lines[at] = (
            re.sub(" +(?=[\r\n])", "", each) if '"' in each and not plain_quotes else " ".join(each.split()) + "\n"
        )
    reader = csv.reader(lines, delimiter=mark, quotechar=None if plain_quotes else '"', skipinitialspace=mark == " ")
    for cells in reader:
        # Two stray quotes, such as ditto marks, pair up into one cell. Then each line is a whole row with its numbers.
        if reader.line_num > done + 1:
            rows = [[form_of(cell) == "number" for cell in each.split(mark)] for each in lines[done : reader.line_num]]
            if {len(row) for row in rows} == {len(cells)} and any(map(all, zip(*rows, strict=True))):
                raise UnclosedQuote(line + done)
        yield line + done, cells or [""]
        done = reader.line_num


def sound_cell(separator: str) -> str:
    """A pattern for a cell whose quotes, if it has any, are proper."""
    mark = rf"\x{ord(separator or NO_SEPARATOR):02x}"
    return rf'(?:"[^"]*(?:""[^"]*)*"| *(?:[^ "{mark}\r\n][^{mark}\r\n]*)?)'


def mend_quotes(text: str, separator: str, line: int) -> tuple[str, str]:
    """Return the whole rows with proper quotes, and the start of a last row whose quote may close further on.

    A parser silently loses the rows after an unclosed quote, and drops the quotes from “"Big" Jim”.
    """
    mark, cell = re.escape(separator or NO_SEPARATOR), sound_cell(separator)
    sound = re.compile(rf"(?:{cell}[{mark}\r\n])*+")
    plain = rf'[^"{mark}\r\n]*+'
    odd = re.compile(rf'(?: *("(?:[^"]++|"")*+") *|( *(?:"{plain}"{plain})++))(?=[{mark}\r\n])')
    parts, at = [], 0
    while (end := _end(sound, text, at)) < len(text) and (found := odd.match(text, end)):
        parts += [text[at:end], found[1] or '"{}"'.format(found[2].replace('"', '""'))]
        at = found.end()
    if end < len(text) and not re.compile(r' *"(?:[^"]++|"")*+\Z').match(text, end):
        raise UnclosedQuote(line + len(lines_of(text[: end + 1])) - 1)
    mended = "".join([*parts, text[at:]])
    whole = len(mended) if end == len(text) else _end(re.compile(rf"(?:(?:{cell}{mark})*+{cell}[\r\n])*+"), mended, 0)
    return mended[:whole], mended[whole:]


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    return found.end() if (found := pattern.match(text, start)) else start


def find_separator(lines: list[str]) -> str:
    """Return the separator that makes the most of the text into numbers, under a header that is as wide."""
    lines = [
        re.sub(r'"[^"]*"', lambda cell: "0" if form_of(cell[0][1:-1]) == "number" else "x", line[:2000].strip("\r\n"))
        for line in lines
    ]

    def score(mark: str) -> float:
        rows = [line.split() if mark == " " else line.split(mark or NO_SEPARATOR) for line in lines]
        shares = [_share_of_numbers(row) if len(row) > 1 or not mark else 0 for row in rows]
        first = next((at for at, share in enumerate(shares) if share), 0)
        fits = not first or not lines[first - 1].strip() or len(rows[first - 1]) >= len(rows[first]) - (mark != ",")
        if mark in " ":  # Spaces and single columns are the last resort of lines that hold another mark.
            marked = sum(bool(re.search("[\t;|]|, ", line)) for line in lines) > len(lines) / 2
            fits = fits and not marked and not (first and re.search("[\t;|,]", lines[first - 1]))
            return (
                sum(shares)
                * (1 if fits else 0.01)
                * (1.01 if mark and first and len(rows[first - 1]) == len(rows[first]) else 1)
            )
        return (sum(shares) + 0.05 * sum(len(row) > 1 for row in rows)) * (1 if fits else 0.3)

    best = max(("\t", ";", "|", ",", "", " "), key=score)
    return best if score(best) else ""


def _share_of_numbers(cells: list[str]) -> float:
    """A part such as 05 counts for less, since it may be the end of 3,05."""
    cells = [cell.strip() for cell in cells[:30]]
    found = (cell for cell in cells if published_form(cell) in ("number", "date"))
    return sum(len(cell) * (0.5 if re.fullmatch("0[0-9]+", cell) else 1) for cell in found) / max(
        1, sum(map(len, cells))
    )


def listing_cutter(lines: list[str]) -> Callable[[str], list[str]] | None:
    """Return what cuts a line of a printed listing into cells: Stata's in its box, or sqlcmd's by its ruler."""
    if any(re.match(r" *[0-9]+\. \|.*\|\s*$", line) for line in lines[:20]):
        return lambda line: re.split("  +", found[1]) if (found := re.match(r"[ 0-9.]*\| +(.*?) *\|\s*$", line)) else []
    ruler = next((line for line in lines[1:5] if re.fullmatch(r"-+(?: +-+)+\s*", line) and "--" in line), "")
    starts = [dashes.start() for dashes in re.finditer("-+", ruler)]
    if not ruler or any(line[at - 1 : at].strip() for line in lines[:9] if line[0] != "(" for at in starts[1:]):
        return None
    spans = list(pairwise([*starts, None]))
    return lambda line: [line.strip()] if line.startswith("(") else [line[start:stop].strip() for start, stop in spans]
