"""Which character separates the cells. Titles and decimal commas mislead a count, so the numbers have a say."""

import re
from itertools import groupby, islice

from stepmeans.files.read.cell_forms import form_of
from stepmeans.files.read.formats.records import LINE

_CANDIDATES = "\t;|,"


def find_separator(text: str) -> str:
    """Return a character, " " for runs of spaces, or "" for a single column."""
    top = "".join(found[0] for found in islice(LINE.finditer(text, 0, 2**19), 400)) or text[: 2**19]
    unquoted = re.sub(r'(?<![^\r\n\t;|, ])"(?:[^"]++|"")*+"(?![^\r\n\t;|, ])', _stand_in, top)
    lines = [found[1] for found in islice(LINE.finditer(unquoted), 200)] or [unquoted]
    if _is_one_column(lines):
        return ""
    if _is_spaced_with_commas(lines):
        return " "
    runs = {mark: _longest_run(lines, mark) for mark in _CANDIDATES}
    longest = max(map(len, runs.values()))
    if longest >= min(2, sum(map(bool, lines))) and longest:
        # The true separator is in the header too, so its run of lines starts first.
        close = [mark for mark in _CANDIDATES if 2 * len(runs[mark]) >= longest]
        if len(close) == 1:
            return close[0]
        return max(close, key=lambda mark: (-runs[mark].start, _share_of_numbers(lines, runs[mark], mark)))
    for mark in _CANDIDATES:  # Every other line may be empty.
        if 2 * sum(mark in line for line in lines) > sum(map(bool, lines)):
            return mark
    spaced = [cells for line in lines if len(cells := line.split()) > 1 and "number" in map(form_of, cells[:20])]
    return " " if 2 * len(spaced) >= sum(map(bool, lines)) > 0 else ""


def _stand_in(quoted: re.Match[str]) -> str:
    return "0" if form_of(quoted[0][1:-1]) == "number" else "x"


def _is_one_column(lines: list[str]) -> bool:
    """A name above numbers such as 1,5 or 1 200."""
    forms = [form_of(line) for line in lines]
    if "number" not in forms or any(mark in line for line in lines for mark in "\t;|"):
        return False
    first = forms.index("number")
    above = [line for line in lines[:first] if line.strip()]
    if (
        not above
        or not lines[first - 1].strip()
        or "," in above[-1]
        or sum(form == "word" for form in forms[first:]) > forms.count("number") / 2
    ):
        return False
    # "x y" above "1 200" has a name for each part.
    return not all(len(line.split()) == len(above[-1].split()) > 1 for line in lines[first:] if line.strip())


def _is_spaced_with_commas(lines: list[str]) -> bool:
    """Such as "x y" above "1,5 3": a name for each part, and no comma but inside a number."""
    header, *rows = [line.split() for line in lines if line.strip()] or [[]]
    if len(header) < 2 or "," in "".join(header) or any(mark in line for line in lines for mark in "\t;|"):
        return False
    marked = [cell for row in rows for cell in row if "," in cell]
    return {len(row) for row in rows} == {len(header)} and set(map(form_of, marked)) == {"number"}


def _longest_run(lines: list[str], mark: str) -> range:
    """The longest stretch of lines that hold the mark. Empty lines do not end it."""
    filled = [at for at, line in enumerate(lines) if line]
    runs = [list(run) for holds, run in groupby(filled, lambda at: mark in lines[at]) if holds]
    longest = max(runs, key=len, default=None)
    return range(longest[0], longest[-1] + 1) if longest else range(0)


def _share_of_numbers(lines: list[str], run: range, mark: str) -> float:
    cells = [cell for at in run[-30:] for cell in lines[at].split(mark)[:100]]
    return sum(form_of(cell) == "number" for cell in cells) / len(cells)
