"""Finding the header and the first row of data among a file's first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise, zip_longest
from statistics import median_high

from stepmeans.core.errors import Refusal
from stepmeans.data.import_choices import ImportChoices
from stepmeans.files.read.cell_forms import MARKS, Form, published_form, without
from stepmeans.files.read.errors import Ambiguous
from stepmeans.files.wording import listed, row_text

_UNIT = (
    r"(?i)[(\[].*[)\]]|:?[-=_–+]+:?|%|#|(?:in )?[km]?(?:[$€£¥]|eur|usd|gbp|chf|cad|aud|euros?|dollars?)"
    r" ?(?:[km]|'?000s?)?|'?000s|'000|in \w+|per \w+|p\.a\.|units?|years?|yrs?|jahre|ans|months?|days?|km"
    r"|km/h|mph|miles|kw|hp|cc|kg|m2|m²|percent|prozent|pct|count|anzahl|number|numeric|text|date|ratio|int|integer|float|double|string"
)
_EXHIBIT_NUMBER = r"(?s)[(\[]([0-9]+)[)\]].*"
"""An exhibit numbers its columns (1), (2), (3) = (2) / (1). They are not an accountant's negatives."""
_HEADER_OPTIONS = "--header-row N, the line that holds the names, or --header-row 0 if there is none"


def head_length(width: int, choices: ImportChoices) -> int:
    """How many rows `find_layout` should see."""
    return min(200, max(20, 20_000 // max(width, 1))) + max(choices.header_row or 0, choices.first_row or 0)


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    start: int
    """Index, among the rows given, of the first row of data."""
    choices: ImportChoices
    notes: list[str]


def find_layout(rows: Sequence[Sequence[str]], lines: Sequence[int], choices: ImportChoices) -> Layout:
    """`lines` holds each row's number in the file, as the user sees it."""
    forms = [[published_form(cell, "" if choices.released else MARKS) for cell in row] for row in rows]
    free = choices.header_row is None and choices.first_row is None
    top = _top_of_block(rows, forms) if free else 0
    forms[:top] = [["blank"] for _ in range(top)]
    head = _Head([[""]] * top + list(rows[top:]), forms, lines)
    if choices.header_row is None:
        header = head.find_header(head.index_of(choices.first_row) if choices.first_row else len(rows))
    else:
        header = head.index_of(choices.header_row) if choices.header_row else None
        if header is not None and (header == len(rows) or not head.filled[header]):
            raise Refusal(f"Line {choices.header_row} is empty or past the end, so it cannot be the header row.")
    start = head.index_of(choices.first_row) if choices.first_row else head.find_start(header)
    if header is not None and start <= header:
        raise Refusal(f"The data cannot start on line {choices.first_row}: the header is on line {lines[header]}.")

    notes = []
    above = range(start if header is None else header)
    for place, skipped in (("above the table", above), ("below the header", range(len(above), start))):
        if texts := [row_text(rows[row]) for row in skipped if any(map(str.strip, rows[row])) and row != header]:
            notes.append(f"Skipped {place}: {listed(texts)}.")
    if header is None:
        notes.append("No row holds column names, so the columns are named by position.")
    settled = choices.but(
        header_row=0 if header is None else lines[header],
        first_row=lines[start] if start < len(rows) else None,
    )
    return Layout(None if header is None else head.names(header, grouped=not choices.released), start, settled, notes)


def _top_of_block(rows: Sequence[Sequence[str]], forms: list[list[Form]]) -> int:
    """Empty rows cut the text into paragraphs. Those above the table's own are titles, or pairs that describe it."""
    top = widest = 0
    for empty, run in groupby(range(len(rows)), lambda row: set(forms[row]) <= {"blank"}):
        if empty:
            continue
        paragraph = list(run)
        filled = {row: [form for form in forms[row] if form != "blank"] for row in paragraph}
        counted = [row for row in paragraph if "number" in filled[row]]
        for row, below in pairwise(paragraph[:5]):
            named = ("word", "number") in zip(forms[row], forms[below], strict=False) and len(filled[row]) > 1
            wider = len(filled[row]) > 2 * widest and below in counted
            if wider or (named and (row not in counted or _names_in_order(rows[row][1:]))):
                top = paragraph[0]
        pairs = all(filled[row][0] == "word" and len(filled[row]) <= 3 for row in counted)
        prose = any(rows[row][0].strip().endswith(":") for row in paragraph) or 2 * len(counted) <= len(paragraph)
        if len(counted) > 1 and not (pairs and (prose or paragraph[0] in counted)):
            break
        widest = max(widest, *map(len, filled.values()))
    return top


def _names_in_order(cells: Sequence[str]) -> bool:
    """Whether the numbers among the cells are years, or count from 0 or 1."""
    found = [int(whole[1]) for cell in cells if (whole := re.match(r" *([0-9]{1,4})(?:\.0+)?(?![0-9.,])", cell))]
    counting = found in (list(range(len(found))), list(range(1, len(found) + 1)))
    return bool(found) and (counting or all(1900 <= value <= 2200 for value in found))


def _group_of(left: str, cell: str) -> str:
    """The name of a group of columns stands above the first of them."""
    return cell if cell.strip() else left


def _is_unit(cell: str) -> bool:
    return bool(re.fullmatch(_UNIT, cell.strip())) and (
        published_form(cell) != "number" or cell.strip().endswith("000")
    )


def _has_letter(cell: str) -> bool:
    return any(map(str.isalpha, cell)) or _is_unit(cell)


def _counts_columns(cells: Sequence[str], pattern: str) -> bool:
    """Whether the filled cells are 1, 2, 3 and so on, written as in the pattern."""
    texts = [cell.strip() for cell in cells if cell.strip()]
    marks = (re.fullmatch(pattern, text) for text in texts)
    return len(texts) > 1 and all(mark and mark[1] == str(place) for place, mark in enumerate(marks, 1))


class _Head:
    """The first rows, seen through the columns that hold numbers: a header has words there."""

    def __init__(self, rows: Sequence[Sequence[str]], forms: list[list[Form]], lines: Sequence[int]) -> None:
        self.rows, self.forms, self.lines = rows, forms, lines
        self.filled = [len(forms) - forms.count("blank") for forms in self.forms]
        self.numberings = set(filter(self._is_numbering, range(len(rows))))
        body = [row for row, forms in enumerate(self.forms) if "number" in forms and row not in self.numberings]
        # A second table may follow the first empty row under a few rows of numbers.
        body = body[: next((at for at in range(3, len(body)) if not all(self.filled[body[at - 1] : body[at]])), None)]
        tallies = map(Counter, zip_longest(*(self.forms[row] for row in body)))
        self.numeric = [at for at, tally in enumerate(tallies) if tally["number"] > tally["word"] + tally["date"]]
        self.usual = median_high([self.filled[row] for row in body] or [count for count in self.filled if count] or [1])

    def index_of(self, line: int) -> int:
        return next((row for row, number in enumerate(self.lines) if number >= line), len(self.rows))

    def find_header(self, stop: int) -> int | None:
        """Going down to the data, a row of names takes the place of the one above if it tells more columns apart."""
        live = [row for row in range(stop) if self._is_wide(row) and not self._is_remark(row)]
        if not self.numeric:
            return live[0] if live else None
        header = None
        for row in range(stop):
            # Where the other names are merged over both rows, the lower holds only the members of a group.
            members = header == row - 1 and self.filled[row] > 1 and "number" not in self.forms[row]
            if row not in live and not members:
                continue
            better = header is None or self._refines(row, header)
            if self._is_data(row) and not self._is_over_names(row):
                if better and self._has_numbers_for_names(row, ask=header is None):
                    return row
                return row - 1 if header is None and row and self._is_short_header(row - 1) else header
            if self._under_numbers(row, "word", "date") and (header is None or better or self._is_title(header, row)):
                header = row
        return header

    def find_start(self, header: int | None) -> int:
        if header is None:
            rows = (row for row in range(len(self.rows)) if not self._is_remark(row))
            return next((row for row in rows if self._is_wide(row) or "number" in self.forms[row]), 0)
        start = header + 1
        for row in range(start, min(start + 4, len(self.rows))):
            if self._describes_columns(row):
                start = row + 1
            elif self.filled[row]:
                break
        while self.usual > 1 and start < len(self.rows) and not self.filled[start]:
            start += 1
        return start

    def names(self, header: int, grouped: bool) -> list[str]:
        """A name that is merged over several rows stands in the top one. Names that repeat take their group's too."""
        names = list(self.rows[header])
        for row in range(header - 1, max(-1, header - (4 if grouped else 2)), -1):
            if self.filled[row] < 2 - grouped or self._is_remark(row):
                break
            above = [*self.rows[row], *[""] * len(names)][: len(names)]
            repeats = Counter(name.strip() for name in names if name.strip())
            groups = accumulate(above, _group_of)
            joined = [f"{group} {name}" if name.strip() else name for group, name in zip(groups, names, strict=True)]
            if grouped and len({name.strip() for name in joined if name.strip()}) > len(repeats):
                names = [both if repeats[name.strip()] > 1 else name for both, name in zip(joined, names, strict=True)]
            if self.filled[row] > 1:
                names = [name if name.strip() else cell for name, cell in zip(names, above, strict=True)]
        return names

    def _under_numbers(self, row: int, *wanted: str) -> list[str]:
        """The row's cells of these forms in the columns of numbers."""
        forms = self.forms[row]
        return [self.rows[row][at].strip() for at in self.numeric if at < len(forms) and forms[at] in wanted]

    def _texts(self, row: int) -> list[str]:
        return [cell.strip() for cell in self.rows[row] if cell.strip()]

    def _is_wide(self, row: int) -> bool:
        if 2 * self.filled[row] > self.usual:
            return True
        # The columns that label the rows often have no name.
        named = len(self._under_numbers(row, "word"))
        return named > 0 and self.forms[row][0] == "blank" and named >= len(self.numeric) - 1

    def _is_numbering(self, row: int) -> bool:
        """A bare 1, 2, 3 could be data, unless it stands above the names, where it serves lookups."""
        if "number" not in self.forms[row]:
            return False
        bare = _counts_columns(self.rows[row], "([0-9]+)") and self._is_over_names(row)
        return bare or _counts_columns(self.rows[row], _EXHIBIT_NUMBER)

    def _is_over_names(self, row: int) -> bool:
        """Numbers straight above a row of names are settings, or the years that group those names."""
        below = self._texts(row + 1) if row + 1 < len(self.rows) else []
        names = {text for text in below if published_form(text) == "word" and not _is_unit(text)}
        pairs = set(zip(self.forms[row], self.forms[row + 1], strict=False)) if below else set()
        return (
            len(names) > 1
            and {form for above, form in pairs if above == "number"} == {"word"}
            and "number" not in self.forms[row + 1]
        )

    def _is_remark(self, row: int) -> bool:
        if row in self.numberings:
            return True
        first = next(iter(self._texts(row)), "")
        if self.filled[row] < self.usual and re.match(r"#|.*:(\s|$)", first) and published_form(first) == "word":
            return True
        if first in ("VARIABLE_TYPES", "&") and "number" not in self.forms[row]:
            return True  # Prophet lists the columns' types above their names.
        pair = self.filled[row] == 2 and first.endswith(":") and not self._texts(row)[1].endswith(":")
        return pair or first.startswith("```")

    def _is_short_header(self, row: int) -> bool:
        """Too few names for the rows below, as when decimal commas have split every number in two."""
        names = self.rows[row]
        return self.forms[row].count("word") == len(names) > 1 and not any(name.startswith(" ") for name in names)

    def _is_data(self, row: int) -> bool:
        """A narrow row with a number may still be a setting above the table, such as "Year, 2024"."""
        numbers = [cell for cell in self._under_numbers(row, "number") if not _is_unit(cell)]
        return bool(numbers) and self.filled[row] + (self.forms[row][0] == "blank") >= min(3, self.usual)

    def _refines(self, row: int, above: int) -> bool:
        """Whether the row tells apart columns of numbers that the one `above` does not, or has many more names."""
        cells = list(zip_longest(map(str.strip, self.rows[above]), map(str.strip, self.rows[row]), fillvalue=""))
        pairs = {cells[at] for at in self.numeric if 0 < at < len(cells)} - {("", "")}
        names = {upper for upper, _ in pairs if upper}
        if self._is_units(row):  # Units serve as names only under groups, and not under one name that is repeated.
            return any(not upper for upper, _ in pairs) or sum(bool(unit) for _, unit in pairs) >= 2 * len(names) > 0
        # An unnamed first column does not make a header any less of one.
        corner = self.forms[above][0] == "blank"
        return len(pairs) > len(names) or len(set(self._texts(row))) > len(set(self._texts(above))) + corner

    def _is_units(self, row: int) -> bool:
        """Units or gaps are no names."""
        return 2 * sum(map(_is_unit, self._texts(row))) > self.filled[row] or bool(self._under_numbers(row, "missing"))

    def _is_title(self, above: int, row: int) -> bool:
        """Whether the upper of two rows of words stands apart, or is a sentence, which commas may have cut."""
        spaced = [any(cell.startswith(" ") for cell in self.rows[at]) for at in (above, row)]
        sentence = self.usual == 1 and " " in self._texts(above)[0] and not re.search("[0-9]", self._texts(row)[0])
        return not self._is_units(row) and (not all(self.filled[above:row]) or spaced == [True, False] or sentence)

    def _describes_columns(self, row: int) -> bool:
        """A row of units, dashes, column numbers or longer names."""
        if row in self.numberings:
            return True
        if self.filled[row] > 2 and 0 not in self.numeric and self.forms[row][0] == "number":
            return _counts_columns(self.rows[row], "([0-9]+)")  # Above words, the 1 is no value.
        texts, words = self._texts(row), self._under_numbers(row, "word")
        if not self.numeric or not texts or not all(map(_is_unit, self._under_numbers(row, "number"))):
            return False
        if all(map(_is_unit, texts)):
            return self.usual > 1 or texts != ["-"]
        # An open band, such as 5+ or <18, is a value.
        named = self.forms[row][0] == "blank" or (len(words) == len(self.numeric) and len(set(words)) > 1)
        return bool(words) and all(map(_has_letter if named else _is_unit, words))

    def _has_numbers_for_names(self, row: int, ask: bool) -> bool:
        """Such as years or durations across the top."""
        below = [later for later in range(row + 1, len(self.rows)) if self._is_data(later)][:20]
        names, words = self._under_numbers(row, "number"), self._under_numbers(row, "word")
        if len(self._under_numbers(row, "word", "date")) > len(names):
            return True
        if any(not word[0].isdigit() for word in words):  # Unless the numbers beside it are in order, it is a stray.
            sizes = [float(size[0]) for name in names if (size := re.search(r"[0-9]+(?:\.[0-9]+)?", name))]
            return _names_in_order(names) or (len(sizes) > 2 and sizes == sorted(set(sizes)))
        if len(names) < 2 or not below:
            return False
        under = [cell for later in below for cell in self._under_numbers(later, "number")]
        over_dates = self.forms[row][0] == "word" and all(self.forms[later][0] == "date" for later in below)
        if over_dates or (all("%" in name for name in names) and not any("%" in cell for cell in under)):
            return True
        names = [without(MARKS, name) for name in names]
        if not all(re.fullmatch("[0-9]{1,6}", name) for name in names):
            return False
        values = [int(name) for name in names]
        steps = {second - first for first, second in pairwise(values)}
        years = all(1900 <= value <= 2200 for value in values)
        if not (min(steps) > 0 or steps == {-1} or (years and (max(steps) < 0 or len(set(values)) <= len(values) / 2))):
            return False
        if len(values) > 2 and (
            (values[0], steps) == (12, {12}) or (len(under) > 5 and not any(map(str.isdigit, under)))
        ):
            return True  # Months of development, or limits above their factors.
        if years and sum(bool(re.fullmatch("(19|2[01])[0-9]{2}", cell)) for cell in under) < len(under) / 2:
            return True
        if len(steps) > 1 and len(values) < 4:
            return False
        unlike = sum(not cell.isdigit() or len(cell) > len(str(max(values))) + 1 for cell in under) > len(under) / 2
        corner = self.forms[row][0] == "blank" and all(self.forms[later][0] != "blank" for later in below)
        if corner or (unlike and (len(values) > 2 or values == [0, 1])):
            return True
        if ask and (years or len(values) > 3) and len(steps) == 1:
            question = f"Line {self.lines[row]}, {row_text(self.rows[row])}, could be column names or a row of data."
            raise Ambiguous(question, "header_row", _HEADER_OPTIONS)
        return False
