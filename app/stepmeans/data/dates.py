"""Dates as counts of days, as in Excel: 45,322 is January 31, 2024."""

import datetime
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stepmeans.core.arrays import Floats
from stepmeans.core.errors import Refusal
from stepmeans.data import arrow
from stepmeans.data.column_reasons import ColumnReason
from stepmeans.data.table import Column, Table

DAY_ZERO = np.datetime64("1899-12-30")
LAST_DAY = 2_958_465
"""December 31, 9999."""
_MONTHS = ("ja", "f", "m[aä]r", "a[pv]", "ma[iy]", "jun|juin", "jul|juil", "au|ao", "s", "o", "n", "d")
_TIME = r"(?i)[ t:]?(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2}):?(?P<second>[0-9]{0,2})[.,0-9]* ?(?P<half>[ap]m|).*$"


def date_column(table: Table) -> Column | None:
    """Return the first column of dates, whether they are written as text or as numbers."""
    return next((c for c in table.columns if c.kind == "date" or c.set_aside == ColumnReason.DATE), None)


def days_of(column: Column) -> Floats:
    """Return each row's date, or NaN. Refuse a column in which the day and the month could be swapped."""
    first, *others = readings_of(column)
    if others:
        raise ambiguous_dates(column, int(np.argmax(np.nan_to_num(first) != np.nan_to_num(others[0]))))
    return first


def ambiguous_dates(column: Column, row: int) -> Refusal:
    return Refusal(
        f"“{column.cell(row)}” in “{column.name}” could have the day or the month first, and no other date settles "
        "which. Save the dates in the form 2024-01-31."
    )


def readings_of(column: Column) -> list[Floats]:
    """Return the dates with the day first and with the month first, or the one reading that suits more cells."""
    if column.numbers is not None:
        return [days_from_numbers(column.numbers)]
    encoded = pc.dictionary_encode(arrow.whole(column.cells))
    rows, clock = arrow.to_numpy(encoded.indices), _time_of_day(encoded.dictionary)
    dates = pc.dictionary_encode(pc.replace_substring_regex(encoded.dictionary, _TIME, ""))
    texts = dates.dictionary.to_pylist()
    both = [np.array([read_date(text, day_first) for text in texts]) for day_first in (True, False)]
    both.sort(key=lambda days: np.isnan(days).sum())
    settled = np.isnan(both[0]).sum() < np.isnan(both[1]).sum() or np.array_equal(both[0], both[1], equal_nan=True)
    return [(days[arrow.to_numpy(dates.indices)] + clock)[rows] for days in both[: 1 if settled else 2]]


def read_date(text: str, day_first: bool) -> float:
    """Return the day that a text names, or NaN. A month alone stands for its first day."""
    parts = re.findall(r"[0-9]{1,4}|[^\W\d_]+", text.lower())
    if names := [part for part in parts if not part.isdigit()]:
        months = [str(month) for month, start in enumerate(_MONTHS, 1) if re.match(start, names[0])]
        numbers = [part for part in parts if part.isdigit()]
        parts, day_first = [*numbers[:-1], *months, *numbers[-1:]] if months else [], True
    if parts and len(parts[0]) != 4:
        # No country writes the month first between dots.
        parts = parts[::-1] if day_first or "." in text or len(parts) == 2 else [*parts[2:], *parts[:2]]
    with suppress(ValueError):
        year, month, day = map(int, [*parts, "1"] if len(parts) == 2 else parts)
        year += 0 if year >= 100 else 2000 if year < 30 else 1900  # Excel's rule for two digits.
        return day_number(year, month, day)
    return np.nan


def day_number(year: int, month: int, day: int) -> float:
    return float((datetime.date(year, month, day) - datetime.date(1899, 12, 30)).days)


def days_from_numbers(numbers: Floats) -> Floats:
    """Return the days for numbers such as 20240131. Smaller ones already count days, and 0 is no date."""
    digits = np.where((numbers >= 18e6) & (numbers < 1e8), numbers, 0).astype(np.int64)
    month, day = digits // 100 % 100, digits % 100
    first = ((digits // 10_000 - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = first + (day - 1).astype("timedelta64[D]")
    exists = (month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == first)
    counted = np.where((numbers >= 1) & (numbers < LAST_DAY + 1), numbers, np.nan)
    return np.where(exists, (dates - DAY_ZERO).astype(np.float64), counted)


def as_dates(days: Floats) -> np.ndarray:
    """Return numpy's dates, with NaT for a gap and for a day that no calendar has."""
    return DAY_ZERO + np.floor(np.where((days >= 1) & (days < LAST_DAY + 1), days, np.nan)).astype("timedelta64[D]")


def date_texts(days: Floats) -> pa.Array:
    """Return them in the form 2024-01-31, and "" for a gap."""
    dates = as_dates(days)
    return arrow.as_text(arrow.from_numpy(dates.astype(np.int32), np.isnat(dates)).cast(pa.date32()))


def _time_of_day(texts: pa.Array) -> Floats:
    found = pc.extract_regex(texts, _TIME)
    hour, minute, second = (
        arrow.to_numpy(pc.utf8_lpad(found.field(part), 1, "0").cast(pa.float64()))
        for part in ("hour", "minute", "second")
    )
    half = found.field("half")
    hour = np.where(arrow.blank(half), hour, hour % 12 + 12 * arrow.matches(half, "(?i)p"))
    return (hour + minute / 60 + second / 3600) / 24
