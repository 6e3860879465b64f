"""Taking off what surrounds a table's rows: empty rows and columns, notes below, and a second table."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from stepmeans.core.arrays import Indices, Mask
from stepmeans.core.runtime.progress import Progress
from stepmeans.data import words
from stepmeans.data.arrow import blank, from_numpy, matches, take
from stepmeans.files.parallel import pieces
from stepmeans.files.read.cell_forms import form_of, published_form
from stepmeans.files.read.grid import Grid
from stepmeans.files.wording import listed, row_text

_SURE_NOTE = r"(?i)\s*(?:(?:sources?|notes?|quelle|nb|remarks?|exported|generated|printed)\s*:|```|#\s|##END##|©|\x1a)"
_ROW_COUNT = r"\(?[0-9,]+ (?:rows?|records?)\b"
_LIKELY_NOTE = (
    rf"(?i)\s*(?:\*|{_ROW_COUNT}|(?:sources?|notes?|exported|generated|printed|created|end of|"
    r"prepared|confidential|all amounts|amounts in|figures)\b|[^:]*[^\W\d]:\s|(?-i:(?:\S+ ){2,9}[a-z]+ [a-z]+))"
)
_FOOTNOTE = (
    rf"{_LIKELY_NOTE}|\s*(?:[_=-]{{3}}|[†‡¹²³]|[(\[]?(?:[0-9]{{1,2}}|[a-z])[)\].]? +\S+ +\S+ +\S|(?:foot)?notes?\W*$)"
)
_MOST_NOTES = 50


def trim(grid: Grid, progress: Progress) -> None:
    grid.columns = [
        column
        for column in grid.columns
        if column.heading.strip() or not all(blank(cells).all() for _, cells in pieces(column.cells))
    ]
    if not grid.columns:
        return
    keep, choices = np.ones(grid.row_count, np.bool_), grid.choices
    keep[_empty_rows(grid, progress)] = False
    filled = np.flatnonzero(keep)
    footer = min(choices.footer_rows or 0, len(filled)) if grid.complete else 0
    if choices.footer_rows is None and choices.guesses != "none" and len(filled):
        footer = _count_notes(grid, filled[::-1][: _MOST_NOTES + 1].tolist(), keep) if grid.complete else 0
        if not choices.released:
            footer = max(footer, len(filled) - int(np.searchsorted(filled, _end_of_table(grid, filled, progress))))
        grid.choices = choices.but(footer_rows=footer or None)
    if footer:
        grid.notes.append(
            f"Skipped below the table: {listed([row_text(grid.row(row)) for row in filled[-footer:][:5]], footer)}."
        )
    end = int(filled[-footer - 1]) + 1 if footer < len(filled) else 0
    for row, fault in grid.faults.items():
        # A remark among the rows may hold the separator, and the first release refused all that it had to.
        if row < end and not choices.released and not re.match(_SURE_NOTE, grid.row(row)[0]):
            raise fault
    if short := [str(line) for line in grid.short_lines if line < (choices.first_row or 0) + end]:
        grid.notes.append(
            f"Some lines have too few cells, and their last columns were left blank: line {listed(short)}."
        )
    keep[end:] = False
    if len(grid.columns) == 1:
        keep[:end] = True  # With one column, an empty row is a missing value.
        if trailing := grid.complete and not footer and grid.row_count - end:
            grid.notes.append(f"Skipped {words.count(trailing, 'empty row')} at the end of the only column.")
    elif inner := end - np.count_nonzero(keep):
        grid.notes.append(f"Skipped {words.count(int(inner), 'empty row')} inside the table.")
    if not keep.all():
        for column in grid.columns:
            progress.check()
            column.text = _filtered(column.cells, keep)
            if column.values is not None:
                column.values = column.values[keep]
        grid.hidden = None if grid.hidden is None else grid.hidden[keep]


def _empty_rows(grid: Grid, progress: Progress) -> Indices:
    rows = np.flatnonzero(blank(grid.columns[0].cells))
    for column in grid.columns[1:]:
        if not len(rows):
            break
        progress.check()
        rows = rows[blank(column.cells)[rows] if len(rows) > 10_000 else blank(take(column.cells, rows))]
    return rows


def _end_of_table(grid: Grid, filled: Indices, progress: Progress) -> int:
    """The row at which a second table begins, or else the footnotes, or else the count of rows."""
    top = [[published_form(cell) for cell in column.take(filled[:15]).to_pylist()] for column in grid.columns[:30]]
    numeric = [at for at, forms in enumerate(top) if forms.count("number") > forms.count("word") + forms.count("date")]
    if not numeric or len(grid.columns) < 2:
        return grid.row_count
    header = [column.heading.strip() for column in grid.columns[:30]]

    def cells_of(place: int) -> list[str]:
        progress.check()
        return [column.cells[filled[place]].as_py().strip() for column in grid.columns[:30]]

    def is_data(place: int) -> bool:
        forms = [published_form(cell) for cell in cells_of(place)]
        if filled[place] in grid.faults:
            return bool(re.search("[0-9]$", cells_of(place)[0]))
        figures = any(forms[at] == "number" for at in numeric if at or len(numeric) == 1)
        return figures and not (numeric[0] == 0 and forms[0] == "word")

    def starts_paragraph(place: int) -> bool:
        return bool(filled[place] > filled[place - 1] + 1)

    # Names for a second table follow an empty row or a title, or stand in a column of numbers.
    places = {place + step for place in np.flatnonzero(np.diff(filled) > 1)[:200] for step in (1, 2, 3)}
    if len(filled) < 20_000:
        places |= set(np.flatnonzero(matches(grid.columns[numeric[0]].take(filled), r"^\s*\pL"))[:200])
    places |= {np.searchsorted(filled, row) for row in list(grid.faults)[:1]}
    for place in sorted(place for place in places if 2 <= place < len(filled) - 2):
        cells = cells_of(place)
        titled = sum(map(bool, cells_of(place - 1))) == 1 and not is_data(place - 1)
        apart = titled or starts_paragraph(place)
        names = [cells[at] for at in numeric if cells[at]]
        worded = len(set(names)) > 1 - apart and all(published_form(name) == "word" for name in names)
        wide = filled[place] in grid.faults or sum(map(bool, cells)) > 1
        if cells == header or not any(header):  # Without a title between them, two files were joined end to end.
            other = titled and (worded or cells == header)
        else:
            other = wide and (worded or (apart and cells[0] == header[0] != ""))
        if other and is_data(place + 1) and is_data(place + 2):
            grid.notes.append(
                f"The file holds several tables, and only the first was read. The next starts with {row_text(cells)}. "
                "To read it, give its header row (--header-row)."
            )
            return int(
                filled[next((above for above in range(place, max(0, place - 40), -1) if is_data(above - 1)), place)]
            )
    # Below the last number, whatever follows an empty row or reads like a footnote is no part of the table.
    end, prose = grid.row_count, not re.match(_FOOTNOTE, cells_of(0)[0])
    for place in range(len(filled) - 1, max(0, len(filled) - 200), -1) if grid.complete else ():
        texts = _texts(cells := cells_of(place))
        if is_data(place) or any(published_form(text) in ("number", "missing") for text in cells[1:] if len(text) > 1):
            break
        if len(texts) <= 2 and (starts_paragraph(place) or (prose and re.match(_FOOTNOTE, " ".join(texts)))):
            end = int(filled[place])
    return end


def _count_notes(grid: Grid, last: list[int], filled: Mask) -> int:
    """How many of the `last` rows, which run upward from the end, are notes."""
    numbers_first = sum(form_of(cell) == "number" for cell in grid.columns[0].cells[:5].to_pylist()) >= 2
    # Labels such as "A:" or "# 1" mark no note in a table that starts with one.
    first = _texts(grid.row(0))
    marks_count, prose_counts = not _is_marked(first), not re.match(_LIKELY_NOTE, first[0])
    notes = 0
    for count, row in enumerate(last[:-1], 1):
        cells = grid.row(row)
        texts = _texts(cells)
        wordy = form_of(texts[0]) == "word"
        numberless = wordy and all(form_of(text) != "number" for text in texts)
        cut = grid.choices.separator == " " and not filled[row - 1]  # Spaces cut a sentence into cells.
        sparse = len(texts) == 1 or (len(texts) < len(cells) and len(texts) <= 2)
        if (
            (_is_marked(texts) and (marks_count or numberless))
            or (cut and re.match(_LIKELY_NOTE if numberless else _ROW_COUNT, " ".join(texts)))
            or (sparse and numberless and prose_counts and re.match(_LIKELY_NOTE, texts[0]))
            or (sparse and numberless and numbers_first and cells[0].count(" ") >= 2)
        ):
            notes = count
        elif not (sparse and numberless):
            break
        # In a single column a gap is a missing value, and only a word among numbers stands out after it.
        elif not filled[row - 1] and (len(cells) > 1 or (numbers_first and not texts[0][0].isdigit())):
            notes = count
    return notes


def _texts(cells: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()] or [""]


def _is_marked(texts: list[str]) -> bool:
    """Such as "Source: the register", or a setting with its value."""
    setting = len(texts) == 2 and texts[0].endswith(":") and form_of(texts[0]) == "word"
    return bool(re.match(_SURE_NOTE, texts[0])) or (setting and not re.match("(?i).*(tota|sum)", texts[0]))


def _filtered(cells: pa.ChunkedArray, keep: Mask) -> pa.ChunkedArray:
    """Copy only the chunks that lose a row."""
    chunks, start = [], 0
    for chunk in cells.chunks:
        kept = keep[start : start + len(chunk)]
        chunks.append(chunk if kept.all() else chunk.filter(from_numpy(kept)))
        start += len(chunk)
    return pa.chunked_array(chunks, cells.type)
