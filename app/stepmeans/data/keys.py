"""Finding the same key in two tables, for joins, checks and lookups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stepmeans.core.arrays import Indices
from stepmeans.core.errors import Refusal
from stepmeans.data import arrow
from stepmeans.data.column_reasons import IDENTIFIERS, KEYS
from stepmeans.data.table import Column, Table
from stepmeans.data.words import count

# A spreadsheet drops the leading zeros of 00731, and some exports write it as 731.0.
_WHOLE_NUMBER = r"^0*([0-9]+?)(?:[.,](?:0{1,2}|0{4,}))?$"
# R writes 100000 as 1e+05. Excel's 1.23457E+11 has lost digits, and names no policy.
_POWER_OF_TEN = r"^[1-9](?:[.,][0-9]{1,4})?e\+(?:0[5-9]|1[0-5])$"


BY_VALUE_NOTE = "Keys were matched as whole numbers, since leading zeros or decimals differ."


@dataclass(frozen=True, eq=False)
class Matching:
    """The other table's different keys are numbered from 0. A row has -1 where its key is blank or not among them."""

    ours: Indices
    theirs: Indices
    key_count: int
    by_value: bool
    """Whether some keys are written differently in the two, and were matched as whole numbers."""

    @property
    def rows(self) -> Indices:
        """For each of our rows, the first row of the other table with its key, or -1."""
        first = np.full(self.key_count + 1, -1)
        first[self.theirs[::-1]] = np.arange(len(self.theirs))[::-1]
        first[-1] = -1
        return first[self.ours]


def naming_column(table: Table, chosen: str | None) -> Column | None:
    """Return the column that shows which row is meant: the chosen key, an identifier, or a first column of text."""
    if chosen and table.has(chosen):
        return table.column(chosen)
    identifiers = (column for column in table.columns if column.set_aside in IDENTIFIERS)
    return next(identifiers, table.columns[0] if table.columns[0].kind == "text" else None)


def key_of(table: Table, chosen: str | None) -> str | None:
    """Return the chosen key, or else the first identifier, or text in the first column, that names every row once."""
    if chosen:
        return table.name_of(chosen)
    likely = [column for column in table.columns if column.set_aside in KEYS]
    likely += [column for column in table.columns[:1] if column.kind == "text"]
    return next((column.name for column in likely if not key_fault(table, column)), None)


def key_fault(table: Table, column: Column, blanks_allowed: bool = False) -> str:
    """Return why this column does not name each row once, if it does not."""
    keys = keys_in(table, column)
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
    """Return the matching of two tables that hold the same policies, each once."""
    if key is None:
        raise Refusal(f"Rows of {other.name} are matched by key. Choose the column that names a policy in both files.")
    for table in portfolio, other:
        if fault := key_fault(table, table.column(key), blanks_allowed=True):
            raise Refusal(f"{fault}, so rows cannot be matched. Give each key one row, or choose another key.")
    matching = match_keys(*([keys_in(table, table.column(key))] for table in (portfolio, other)))
    if not (matching.ours >= 0).any():
        raise Refusal(f"No “{key}” in {other.name} is one of the portfolio's. Choose another file, or another key.")
    return matching


def match_keys(ours: Sequence[pa.Array], theirs: Sequence[pa.Array]) -> Matching:
    """Return the matching on a key of one or more columns."""
    matching, *parts = map(_match_column, ours, theirs)
    for part in parts:
        own, other = (
            np.where((first < 0) | (second < 0), -1, first * part.key_count + second)
            for first, second in ((matching.ours, part.ours), (matching.theirs, part.theirs))
        )
        known = arrow.from_numpy(np.unique(other[other >= 0]))
        own, other = (_positions(arrow.from_numpy(codes), known) for codes in (own, other))
        matching = Matching(own, other, len(known), matching.by_value or part.by_value)
    return matching


def keys_in(table: Table, column: Column) -> pa.Array:
    """Return the column's cells trimmed, and null where they are blank or not data."""
    trimmed = arrow.whole(pc.utf8_trim_whitespace(column.cells))
    absent = np.diff(arrow.text_offsets(trimmed)) == 0
    absent[list(table.not_data)] = True
    return (
        pc.if_else(arrow.from_numpy(absent), pa.nulls(len(trimmed), trimmed.type), trimmed) if absent.any() else trimmed
    )


def _match_column(ours: pa.Array, theirs: pa.Array) -> Matching:
    """Keys match as written. They match by value if that finds more, and makes no two keys of one table the same."""
    encoded = pc.dictionary_encode(theirs)
    known, their_codes = encoded.dictionary, _numbers(encoded.indices)
    codes = _positions(ours, known)
    if (codes < 0).sum() > ours.null_count and not np.bincount(codes + 1, minlength=len(known) + 1)[1:].all():
        own, other = _as_whole_numbers(ours), _as_whole_numbers(known)
        by_value = codes if own is ours and other is known else _positions(own, other)
        if (by_value >= 0).sum() > (codes >= 0).sum() and _stay_apart(known, other) and _stay_apart(ours, own):
            return Matching(by_value, their_codes, len(known), by_value=True)
    return Matching(codes, their_codes, len(known), by_value=False)


def _stay_apart(written: pa.Array, plain: pa.Array) -> bool:
    return plain is written or pc.count_distinct(plain) == pc.count_distinct(written)


def _as_whole_numbers(keys: pa.Array) -> pa.Array:
    if not arrow.holds_any(keys, ".,+") and not pc.any(pc.starts_with(keys, "0")).as_py():
        return keys
    short = pc.match_substring_regex(keys, _POWER_OF_TEN)
    if written := keys.filter(short).to_pylist():
        full = arrow.strings([f"{float(key.replace(',', '.')):.0f}" for key in written])
        keys = pc.replace_with_mask(keys, short, full.cast(keys.type))
    return pc.replace_substring_regex(keys, _WHOLE_NUMBER, r"\1")


def _positions(keys: pa.Array, among: pa.Array) -> Indices:
    """Return where each key first occurs, or -1."""
    return _numbers(pc.index_in(keys, value_set=among, skip_nulls=True))


def _numbers(places: pa.Array) -> Indices:
    return arrow.to_numpy(pc.coalesce(places, arrow.from_numpy(np.array([-1], np.int32))[0])).astype(np.int64)


def _repeats(keys: pa.Array) -> Indices:
    first = _positions(keys, keys)
    return np.flatnonzero((first >= 0) & (first != np.arange(len(keys))))
