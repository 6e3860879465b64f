"""The step that takes another table's columns, or its sums, by key."""

from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa

from stepmeans.core.arrays import Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data import arrow
from stepmeans.data.column_reasons import KEYS
from stepmeans.data.inputs import Input
from stepmeans.data.keys import BY_VALUE_NOTE, Matching, keys_in, match_keys
from stepmeans.data.names import unique_names
from stepmeans.data.status import RowCode
from stepmeans.data.steps.step import Reader, Step
from stepmeans.data.table import Column, Table
from stepmeans.data.words import count, listed, quoted


class RepeatedKey(Refusal):
    """The other table has several rows for a key, which only a summing join can take."""


class Join(Step, frozen=True):
    file: Input
    keys: tuple[tuple[str, str], ...]
    """Each column of the key, by its name here and its name in the other table."""
    sums: bool = False

    singles_out = "found no match"

    @property
    def title(self) -> str:
        return f"{'Sum' if self.sums else 'Join'} {self.file.name} by {listed([ours for ours, _ in self.keys])}"

    def run(self, table: Table, read: Reader, progress: Progress) -> Table:
        ours = [table.column(name) for name, _ in self.keys]
        other = read(self.file, progress)
        theirs = [other.column(name) for _, name in self.keys]
        progress.report(f"Joining {other.name}")
        matching = match_keys([keys_in(table, key) for key in ours], [keys_in(other, key) for key in theirs])
        if not (matching.ours >= 0).any():
            raise Refusal(
                f"No key of {other.name} matches one of {table.name}: they begin with “{_key_text(theirs, 0)}” and "
                f"“{_key_text(ours, 0)}”. Choose another key, or another file."
            )
        sizes = np.bincount(matching.theirs + 1, minlength=matching.key_count + 1)[1:]
        columns = [column for column in other.columns if column not in theirs]
        if self.sums:
            added = [_summed(c, matching) for c in columns if c.numbers is not None and not c.set_aside]
            added.append(Column(f"{self.file.stem}_count", "number", None, np.append(sizes, 0.0)[matching.ours]))
        else:
            _require_single_rows(other, theirs, matching, sizes)
            rows = matching.rows
            added = [_taken(column, rows, progress) for column in columns]
        for column in added:
            if column.numbers is not None:
                column.numbers[list(table.not_data)] = np.nan
        wanted = [f"{self.file.stem}_{c.name}" if table.has(c.name) else c.name for c in added]
        added = [replace(c, name=name) for c, name in zip(added, unique_names(wanted, table.names), strict=True)]
        unmatched = np.flatnonzero((matching.ours < 0) & table.status.has([RowCode.IN_USE]))
        summary = f"{table.data_row_count - len(unmatched):,} matched, {len(unmatched):,} did not"
        notes = [f"{other.name}: {note}" for note in (*self._notes(other, theirs, matching, sizes), *other.notes)]
        return self.recorded(table, summary, unmatched, [key.name for key in ours], added, notes)

    def _notes(self, other: Table, keys: list[Column], matching: Matching, sizes: Indices) -> list[str]:
        notes = [BY_VALUE_NOTE] if matching.by_value else []
        uses = np.bincount(matching.ours + 1, minlength=matching.key_count + 1)[1:]
        spare = np.setdiff1d(np.flatnonzero(np.append(uses, 0)[matching.theirs] == 0), list(other.not_data))
        if len(spare):
            first = _key_text(keys, int(spare[0]))
            notes.append(f"{count(len(spare), 'row')} matched no row here and went unused, first “{first}”.")
        if self.sums and (shared := int((uses > 1).sum())):
            notes.append(
                f"{count(shared, 'key')} found on several rows here. Each such row has the key's whole sums, so a "
                "total counts them more than once. Add columns to the key to tell those rows apart."
            )
        return notes


def likely_keys(table: Table, other: Table) -> list[tuple[str, str]]:
    """Return pairs of columns on which the two tables could be joined, the likeliest first."""

    def is_key(column: Column) -> bool:
        return column.set_aside is not None or column.kind == "text"

    @cache
    def merit(pair: tuple[Column, Column]) -> tuple[bool, bool, bool, int, int]:
        ours, theirs = pair
        uses = np.bincount(match_keys([keys_in(table, ours)], [keys_in(other, theirs)]).ours + 1)[1:]
        found, are_keys = int(np.count_nonzero(uses)), ours.set_aside in KEYS and theirs.set_aside in KEYS
        return found > 0, are_keys, is_key(ours), found, -int(uses.sum())  # Of equals, the one that repeats least.

    pairs = [(table.column(theirs.name), theirs) for theirs in other.columns if table.has(theirs.name)]
    pairs = sorted(pairs, key=lambda pair: not is_key(pair[0]))[:8]
    # Columns with different names are tried only if none of one name tells rows apart.
    if not any(is_key(pair[0]) and merit(pair)[3] > 1 for pair in pairs):
        own, others = (list(filter(is_key, side.columns))[:4] for side in (table, other))
        pairs += [(ours, theirs) for ours in own for theirs in others]
    return [(ours.name, theirs.name) for ours, theirs in sorted(dict.fromkeys(pairs), key=merit, reverse=True)]


def _key_text(keys: list[Column], row: int) -> str:
    return ", ".join(key.cell(row).strip()[:60] for key in keys)


def _require_single_rows(other: Table, keys: list[Column], matching: Matching, sizes: Indices) -> None:
    if (repeated := np.append(sizes, 0)[matching.theirs] > 1).any():
        raise RepeatedKey(
            f"{other.name} has several rows for one {quoted([key.name for key in keys])}, first for "
            f"“{_key_text(keys, int(repeated.argmax()))}”, and a join never multiplies rows. To add them up per key, "
            "use a summing join (--join-sum). Or add columns to the key."
        )


def _summed(column: Column, matching: Matching) -> Column:
    assert column.numbers is not None
    sums = np.bincount(matching.theirs + 1, np.nan_to_num(column.numbers), matching.key_count + 1)[1:]
    return Column(column.name, "number", None, np.append(np.where(np.isfinite(sums), sums, np.nan), 0.0)[matching.ours])


def _taken(column: Column, rows: Indices, progress: Progress) -> Column:
    """Amounts lose their text, so that they are exported with the main table's decimal mark. Codes keep theirs."""
    progress.check()
    numbers = None if column.numbers is None else np.append(column.numbers, np.nan)[rows]
    if numbers is not None and not column.set_aside:
        return Column(column.name, "number", None, numbers)
    cells = arrow.as_text(arrow.whole(column.cells).take(arrow.from_numpy(rows, rows < 0)))
    return Column(column.name, column.kind, pa.chunked_array([cells]), numbers, column.set_aside)
