"""Taking off what surrounds a table's rows: empty rows and columns, and notes below."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from stepmeans.core.arrays import Indices, Mask
from stepmeans.core.runtime.progress import Progress
from stepmeans.data import words
from stepmeans.data.arrow import blank, from_numpy, take
from stepmeans.files.parallel import pieces
from stepmeans.files.read.cell_forms import form_of
from stepmeans.files.read.grid import Grid
from stepmeans.files.wording import listed, row_text

_SURE_NOTE = r"(?i)\s*(?:(?:sources?|notes?|quelle|nb|remarks?|exported|generated|printed)\s*:|```|#\s|##END##|©|\x1a)"
_ROW_COUNT = r"\(?[0-9,]+ (?:rows?|records?)\b"
_LIKELY_NOTE = (
    rf"(?i)\s*(?:\*|{_ROW_COUNT}|(?:sources?|notes?|exported|generated|printed|created|end of|"
    r"prepared|confidential|all amounts|amounts in|figures)\b|[^:]*[^\W\d]:\s|(?-i:(?:\S+ ){2,9}[a-z]+ [a-z]+))"
)
_MOST_NOTES = 50


def starts_note(cell: str) -> bool:
    return bool(re.match(_SURE_NOTE, cell))


def trim(grid: Grid, progress: Progress) -> None:
    grid.columns = [
        column
        for column in grid.columns
        if column.heading.strip() or not all(blank(cells).all() for _, cells in pieces(column.cells))
    ]
    if not grid.columns:
        return
    keep = np.ones(grid.row_count, np.bool_)
    keep[_empty_rows(grid, progress)] = False
    wanted = grid.choices.footer_rows
    last = np.flatnonzero(keep)[::-1][: max(_MOST_NOTES, wanted or 0) + 1].tolist()
    footer = 0 if not grid.complete else _count_notes(grid, last, keep) if wanted is None else min(wanted, len(last))
    if footer:
        texts = [row_text(grid.rows(row, row + 1)[0]) for row in last[:footer][::-1][:5]]
        grid.notes.append(f"Skipped below the table: {listed(texts, footer)}.")
    end = last[footer] + 1 if footer < len(last) else 0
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


def _empty_rows(grid: Grid, progress: Progress) -> Indices:
    rows = np.flatnonzero(blank(grid.columns[0].cells))
    for column in grid.columns[1:]:
        if not len(rows):
            break
        progress.check()
        rows = rows[blank(column.cells)[rows] if len(rows) > 10_000 else blank(take(column.cells, rows))]
    return rows


def _count_notes(grid: Grid, last: list[int], filled: Mask) -> int:
    """How many of the `last` rows, which run upward from the end, are notes."""
    numbers_first = sum(form_of(cell) == "number" for cell in grid.columns[0].cells[:5].to_pylist()) >= 2
    # Labels such as "A:" or "# 1" mark no note in a table that starts with one.
    first = _texts(grid.rows(0, 1)[0])
    marks_count, prose_counts = not _is_marked(first), not re.match(_LIKELY_NOTE, first[0])
    notes = 0
    for count, row in enumerate(last[:-1], 1):
        cells = grid.rows(row, row + 1)[0]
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
    return starts_note(texts[0]) or (setting and not re.match("(?i).*(tota|sum)", texts[0]))


def _filtered(cells: pa.ChunkedArray, keep: Mask) -> pa.ChunkedArray:
    """Copy only the chunks that lose a row."""
    chunks, start = [], 0
    for chunk in cells.chunks:
        kept = keep[start : start + len(chunk)]
        chunks.append(chunk if kept.all() else chunk.filter(from_numpy(kept)))
        start += len(chunk)
    return pa.chunked_array(chunks, cells.type)
