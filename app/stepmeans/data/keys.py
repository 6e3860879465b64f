"""Finding the same policy in two tables."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stepmeans.core.arrays import Indices
from stepmeans.core.errors import Refusal
from stepmeans.data import arrow
from stepmeans.data.table import Column, Table
from stepmeans.data.words import count

# A spreadsheet drops the leading zeros of 00731, and some exports write it as 731.0.
_WHOLE_NUMBER = r"^0*([0-9]+?)(?:[.,](?:0{1,2}|0{4,}))?$"
# R writes 100000 as 1e+05. Excel's 1.23457E+11 has lost digits, and names no policy.
_POWER_OF_TEN = r"^[1-9](?:[.,][0-9]{1,4})?e\+(?:0[5-9]|1[0-5])$"


@dataclass(frozen=True, eq=False)
class Matching:
    rows: Indices
    """For each row of the portfolio, its row in the other table, or -1."""
    by_value: bool
    """Whether some keys are written differently in the two, and were matched as whole numbers."""


def key_fault(table: Table, column: Column, blanks_allowed: bool = False) -> str:
    """Why this column does not name each row once, if it does not."""
    keys = _keys(table, column)
    if not blanks_allowed and (blanks := keys.null_count - len(table.not_data)):
        return f"“{column.name}” is blank in {count(blanks, 'row')} of {table.name}"
    if len(repeats := _repeats(keys)):
        row = int(repeats[0])
        return (
            f"“{column.name}” repeats an earlier key in {count(len(repeats), 'row')} of {table.name}, "
            f"first “{keys[row].as_py()}” in row {row + 1:,}"
        )
    return ""


def match_rows(portfolio: Table, other: Table, key: str | None) -> Matching:
    if key is None:
        raise Refusal(f"Rows of {other.name} are matched by key. Choose the column that names a policy in both files.")
    tables = [(table, table.column(key)) for table in (portfolio, other)]
    for table, column in tables:
        if fault := key_fault(table, column, blanks_allowed=True):
            raise Refusal(f"{fault}, so rows cannot be matched. Give each key one row, or choose another key.")
    ours, theirs = (_keys(table, column) for table, column in tables)
    matching = Matching(_positions(ours, theirs), by_value=False)
    if (found := (matching.rows >= 0).sum()) < min(len(keys) - keys.null_count for keys in (ours, theirs)):
        plain = [_as_whole_numbers(keys) for keys in (ours, theirs)]
        rows = _positions(*plain)
        if (rows >= 0).sum() > found and not any(len(_repeats(keys)) for keys in plain):
            matching = Matching(rows, by_value=True)
    if not (matching.rows >= 0).any():
        raise Refusal(f"No “{key}” in {other.name} is one of the portfolio's. Choose another file, or another key.")
    return matching


def _keys(table: Table, column: Column) -> pa.Array:
    """Trimmed, and null where blank or not data."""
    absent = arrow.blank(column.cells)
    absent[list(table.not_data)] = True
    trimmed = arrow.whole(pc.utf8_trim_whitespace(column.cells))
    return pc.if_else(arrow.from_numpy(absent), pa.nulls(len(trimmed), trimmed.type), trimmed)


def _as_whole_numbers(keys: pa.Array) -> pa.Array:
    short = pc.match_substring_regex(keys, _POWER_OF_TEN)
    if written := keys.filter(short).to_pylist():
        full = arrow.strings([f"{float(key.replace(',', '.')):.0f}" for key in written])
        keys = pc.replace_with_mask(keys, short, full.cast(keys.type))
    return pc.replace_substring_regex(keys, _WHOLE_NUMBER, r"\1")


def _positions(keys: pa.Array, among: pa.Array) -> Indices:
    """Where each key first occurs, or -1."""
    found = pc.index_in(keys, value_set=among, skip_nulls=True)
    return arrow.to_numpy(pc.coalesce(found, arrow.from_numpy(np.array([-1], np.int32))[0])).astype(np.int64)


def _repeats(keys: pa.Array) -> Indices:
    first = _positions(keys, keys)
    return np.flatnonzero((first >= 0) & (first != np.arange(len(keys))))
