"""Rows as they are typed: counted from 1, with ranges, such as 3,7-9."""

import re
from typing import Any

import numpy as np

from stepmeans.core.arrays import Indices
from stepmeans.core.errors import InvalidSetting
from stepmeans.data.settings.forms import each
from stepmeans.data.settings.setting import Columns, Form

_RANGE = re.compile(r"\s*([1-9]\d{0,11})(?:-([1-9]\d{0,11}))?\s*")
_MOST_LISTED = 60
_MOST_SPELLED_OUT = 10**6
_LAST_ROW = 10**9
_AT_ONCE = 5_000
"""Ranges. A lasso can make hundreds of thousands, and one call on them all would hold up the window."""


class RowNumbers(Form):
    """Kept as text, since a Recipe is compared far more often than its steps are run."""

    metavar = "ROWS"

    def read(self, given: Any, table: Columns | None) -> Any:
        text = ",".join(map(str, each(given))).replace(" ", "")
        ranges_in(text)
        return text

    def describe(self, value: Any) -> str:
        text = ",".join(self.texts(value))
        return text if len(text) <= _MOST_LISTED else f"{text[:_MOST_LISTED].rpartition(',')[0]} and more"


class RowList(RowNumbers):
    """Kept as numbers, for the few rows that are added and taken out one at a time."""

    repeatable = True

    def read(self, given: Any, table: Columns | None) -> tuple[int, ...]:
        ranges = ranges_in(super().read(given, table))
        if np.diff(ranges).sum() >= _MOST_SPELLED_OUT:
            raise InvalidSetting(f"Its ranges can hold at most {_MOST_SPELLED_OUT:,} rows.")
        return tuple(row for first, last in ranges.tolist() for row in range(first, last + 1))

    def problem(self, value: tuple[int, ...]) -> str:
        return "" if all(1 <= row <= _LAST_ROW for row in value) else f"must be from 1 to {_LAST_ROW:,}"

    def texts(self, value: tuple[int, ...]) -> list[str]:
        return [rows_text(np.array(value) - 1)] if value else []


def rows_text(rows: Indices) -> str:
    """Return the text for these rows, which count from 0."""
    gaps = np.flatnonzero(np.diff(rows) != 1)
    ranges = np.column_stack([rows[np.append(0, gaps + 1)], rows[np.append(gaps, -1)]]) + 1
    parts = np.split(ranges, range(_AT_ONCE, len(ranges), _AT_ONCE))
    return ",".join(",".join(f"{a}" if a == b else f"{a}-{b}" for a, b in part.tolist()) for part in parts)


def ranges_in(text: str) -> Indices:
    """Return the first and the last row of each range, from 1."""

    def ends(part: str) -> tuple[int, int]:
        if not (found := _RANGE.fullmatch(part)) or int(found[2] or found[1]) < int(found[1]):
            raise InvalidSetting(f"“{part[:20]}” is no row number. Write them from 1, as in 3,7-9.")
        return int(found[1]), int(found[2] or found[1])

    return np.fromiter(map(ends, text.split(",") if text else ()), np.dtype((np.int64, 2)))
