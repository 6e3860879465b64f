"""Sorting and searching a Table's rows."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stepmeans.core.arrays import Floats, Indices, Mask
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.arrow import string, to_numpy
from stepmeans.data.table import Column, Table


def order_by_numbers(values: Floats, descending: bool) -> Indices:
    """Gaps come last either way, and equal rows keep their order."""
    return np.argsort(-values if descending else values, kind="stable")


def order_by_column(column: Column, descending: bool) -> Indices:
    if column.numbers is not None:
        return order_by_numbers(column.numbers, descending)
    order = "descending" if descending else "ascending"
    return to_numpy(pc.array_sort_indices(pc.utf8_lower(column.cells), order=order)).astype(np.int64)


def find_rows(table: Table, key: Column | None, text: str, progress: Progress) -> Indices:
    """Rows with that key; failing that, the row of that number; failing that, rows with the text in any cell."""
    text = text.strip()
    if key is not None:
        wanted = string(text.lower())
        same = _where(key, lambda cells: pc.equal(pc.utf8_lower(pc.utf8_trim_whitespace(cells)), wanted), progress)
        if not same.any() and key.numbers is not None and text.isdecimal() and len(text) < 16:
            same = key.numbers == int(text)  # 731 finds 00731.
        if same.any():
            return np.flatnonzero(same)
    elif text.isdecimal() and len(text) < 16 and 1 <= int(text) <= table.row_count:
        return np.array([int(text) - 1])
    found = np.zeros(table.row_count, np.bool_)
    holds_text = partial(pc.match_substring, pattern=text, ignore_case=text.lower() != text.upper())
    for place, column in enumerate(table.columns):
        progress.report("Searching", place / len(table.columns))
        found |= _where(column, holds_text, progress)
    return np.flatnonzero(found)


def _where(column: Column, test: Callable[[pa.ChunkedArray], pa.ChunkedArray], progress: Progress) -> Mask:
    cells = column.cells
    return np.concatenate(threads.each_range(lambda a, b: to_numpy(test(cells[a:b])), len(cells), progress=progress))
