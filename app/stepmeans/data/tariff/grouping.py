"""The step that makes each value of a key one row: a postcode, a vehicle model, an occupation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.errors import Refusal
from stepmeans.core.groups import sum_by
from stepmeans.core.runtime.progress import Progress
from stepmeans.data import arrow
from stepmeans.data.column_reasons import ColumnReason
from stepmeans.data.levels import levels_of
from stepmeans.data.status import RowCode, RowStatus
from stepmeans.data.steps.step import Reader, Step
from stepmeans.data.table import Column, Table
from stepmeans.data.tariff.location import usable_coordinates
from stepmeans.data.tariff.roles import Roles, outcome_columns, outcome_notes
from stepmeans.data.words import count

GROUP_ROWS = "group_rows"
"""The column that counts each group's fitted rows."""


@dataclass(frozen=True, eq=False)
class Grouping:
    """How the rows of the source table became groups."""

    source: Table
    key: str
    codes: Labels
    """For each source row, its group, or -1 where it is in none."""
    first_rows: Indices
    """For each group, its first source row."""

    @cached_property
    def fitted_codes(self) -> Labels:
        """The same, with held-out rows in no group."""
        return np.where(self.source.status.has([RowCode.IN_USE]), self.codes, np.int32(-1))

    def sums(self, values: Floats | None, codes: Labels | None = None) -> Floats:
        """Return each group's sum over its fitted rows, or its count of them. A gap counts as 0."""
        codes = self.fitted_codes if codes is None else codes
        values = None if values is None else np.where(np.isnan(values), 0.0, values)
        return sum_by(codes + 1, values, len(self.first_rows) + 1)[1:]

    def means(self, values: Floats, weights: Floats | None) -> Floats:
        """Return weighted means. A group with no weight has the plain mean of all its rows."""
        # About one of the group's own values, so that a column that is the same throughout a group stays exactly so.
        known, base = np.flatnonzero(~np.isnan(values)), np.full(len(self.first_rows) + 1, np.nan)
        base[self.codes[known[::-1]]] = values[known[::-1]]
        offsets, counted = values - base[self.codes], np.where(np.isnan(values), 0.0, 1.0)
        means = _quotients(self.sums(offsets, self.codes), self.sums(counted, self.codes))
        if weights is not None and means.any():
            weighted = _quotients(self.sums(offsets * weights), self.sums(counted * weights))
            means = np.where(np.isnan(weighted), means, weighted)
        return base[:-1] + means


class Group(Step, frozen=True):
    key: str
    roles: Roles
    row_weight: str | None = None

    only_for_fitting = True
    singles_out = "in no group"

    @property
    def title(self) -> str:
        return f"Group by {self.key}"

    def run(self, table: Table, read: Reader, progress: Progress) -> Table:
        if self.key in (outcomes := outcome_columns(table, self.roles)):
            raise Refusal(
                f"“{self.key}” is an outcome, which judges the clusters. Cluster by a key such as a postcode."
            )
        grouping = _grouped(table, table.column(self.key))
        weight = self.row_weight if self.row_weight and table.has(self.row_weight) else None
        summed = {*outcomes, *filter(None, [weight])}
        weight = self.roles.exposure or weight
        weights = table.numbers(weight) if weight else np.ones(table.row_count)
        places, notes = _places(grouping, self.roles.location) if self.roles.location else ({}, [])
        columns = [_first_cells(grouping, table.column(self.key))]
        dropped = (grouping.key, GROUP_ROWS, *(self.roles.location or () if places is None else ()))
        for column in table.columns:
            progress.check()
            if column.name not in dropped:
                pooled = (places or {}).get(column.name) or _pooled(grouping, column, summed, weights)
                columns += [pooled] if pooled else []
        columns.append(Column(GROUP_ROWS, "number", None, grouping.sums(None), ColumnReason.EARLIER_RESULT))
        groups = replace(table, columns=tuple(columns), status=RowStatus.in_use(len(grouping.first_rows)))
        for name in filter(None, [weight, self.roles.claims]):
            _require_not_negative(groups, name)
        keyless = np.flatnonzero((grouping.codes < 0) & table.status.has([RowCode.IN_USE, RowCode.HELD_OUT]))
        summary = f"{count(int((grouping.codes >= 0).sum()), 'row')} in {count(groups.row_count, 'group')}"
        notes += outcome_notes(table, self.roles, np.flatnonzero(grouping.codes >= 0))
        notes += [f"{count(len(keyless), 'row')} left out: no value in {grouping.key}."] if len(keyless) else []
        return self.recorded(groups, summary, keyless, [grouping.key], notes=notes, details=grouping)


def grouping_of(table: Table) -> Grouping | None:
    return table.details(Grouping)


def clustered_as(table: Table, row: int) -> int | None:
    """Return the row of this Table that stands for a row of the file: itself, its group, or none."""
    if (grouping := grouping_of(table)) is None:
        return row
    return int(grouping.codes[row]) if 0 <= row < len(grouping.codes) and grouping.codes[row] >= 0 else None


def source_of(table: Table) -> Table:
    """Return the table that has the rows of the file."""
    return grouping.source if (grouping := grouping_of(table)) else table


def _grouped(table: Table, key: Column) -> Grouping:
    codes = levels_of(table, key).codes
    source = replace(table, status=table.status.marked(codes < 0, RowCode.GAP, key.name))
    if not len(rows := source.status.labeled()):
        raise Refusal(f"“{key.name}” has no value in any row that is in use. Group by another column.")
    first = np.full(codes.max() + 2, -1)
    first[codes[rows[::-1]]] = rows[::-1]
    places = np.where(first < 0, -1, np.cumsum(first >= 0) - 1).astype(np.int32)
    in_groups = np.full(table.row_count, -1, np.int32)
    in_groups[rows] = places[codes[rows]]
    return Grouping(source, key.name, in_groups, first[first >= 0])


def _pooled(grouping: Grouping, column: Column, summed: set[str], weights: Floats) -> Column | None:
    """Return the column by group. Text and codes are kept only where each group has one value."""
    source = grouping.source
    if column.ratio:
        above, below = map(source.numbers, column.ratio)
        known = np.where(np.isnan(above + below), 0.0, 1.0)
        values = _quotients(grouping.sums(above * known), grouping.sums(below * known))
        return Column(column.name, "number", None, values, origin=column.origin if {*column.ratio} <= summed else None)
    if column.name in summed:
        return Column(column.name, "number", None, grouping.sums(source.numbers(column.name)))
    if column.numbers is not None and not column.set_aside:
        return Column(column.name, "number", None, grouping.means(column.numbers, weights))
    rows = np.flatnonzero(grouping.codes >= 0)
    for some in rows[:: len(rows) // 1000 + 1], rows:  # A sample settles it for most columns.
        if not arrow.take(column.cells, some).equals(
            arrow.take(column.cells, grouping.first_rows[grouping.codes[some]])
        ):
            return None
    return _first_cells(grouping, column)


def _first_cells(grouping: Grouping, column: Column) -> Column:
    rows = grouping.first_rows
    text, stored = (
        None if a is None else pa.chunked_array([arrow.take(a, rows)]) for a in (column.cells, column.stored)
    )
    numbers = None if column.numbers is None else column.numbers[rows]
    is_key = column.name == grouping.key and numbers is not None
    return Column(
        column.name, column.kind, text, numbers, ColumnReason.CODE_NAME if is_key else column.set_aside, stored
    )


def _places(grouping: Grouping, names: tuple[str, str]) -> tuple[dict[str, Column] | None, list[str]]:
    """Return each group's two coordinates, or None if the groups are no places; and notes."""
    coordinates, notes = usable_coordinates(grouping.source, names)
    means = {name: grouping.means(values, None) for name, values in zip(names, coordinates, strict=True)}
    rows = np.flatnonzero((grouping.codes >= 0) & ~np.isnan(coordinates[0]))
    codes, located = grouping.codes[rows], [own[rows] for own in coordinates]
    squares = np.square(located[0] - means[names[0]][codes]) + np.square(located[1] - means[names[1]][codes])
    if len(unsure := np.unique(codes[squares > 0])):
        # The drivers of one vehicle model live all over the country, and their mean location says nothing.
        if squares.sum() / (len(rows) - len(np.unique(codes))) > sum(own.var() for own in located) / 2:
            return None, [f"The values of “{grouping.key}” are no places: their rows lie all over the map."]
        first = grouping.source.column(grouping.key).cell(int(grouping.first_rows[unsure[0]]))
        notes.append(f"{count(len(unsure), 'group')} with more than one location, first “{first}”: the mean is used.")
    return {name: Column(name, "number", None, values) for name, values in means.items()}, notes


def _require_not_negative(groups: Table, name: str) -> None:
    sums = groups.numbers(name)
    sums[np.abs(sums) < 1e-12 * np.abs(sums).max()] = 0.0  # A reversal can leave a last digit.
    if (negative := sums < 0).any():
        key = groups.columns[0]
        raise Refusal(
            f"“{name}” adds up to less than 0 in {count(int(negative.sum()), 'group')}, first for {key.name} "
            f"“{key.cell(int(negative.argmax()))}”. Correct those rows, or leave them out with a filter."
        )


def _quotients(above: Floats, below: Floats) -> Floats:
    return above / np.where(below == 0, np.nan, below)
