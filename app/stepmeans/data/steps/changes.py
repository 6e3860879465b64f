"""The step that replaces levels by their changes from row to row."""

from dataclasses import replace

import numpy as np

from stepmeans.core.arrays import Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.dates import ambiguous_dates, date_column, readings_of
from stepmeans.data.status import RowCode
from stepmeans.data.steps.step import Reader, Step
from stepmeans.data.table import Column, Table


class Changes(Step, frozen=True):
    columns: tuple[str, ...]
    """Those of them that hold numbers are replaced."""

    singles_out = "left out, with no earlier row to change from"

    @property
    def title(self) -> str:
        return "Changes from row to row"

    def run(self, table: Table, read: Reader, progress: Progress) -> Table:
        rows, dates = np.flatnonzero(table.status.has([RowCode.IN_USE])), date_column(table)
        status = table.status
        if dates:
            rows, undated = _in_order_of(dates, rows)
            status = status.marked(undated, RowCode.GAP, dates.name)
        wanted = {table.name_of(name) for name in self.columns if table.has(name)}

        def changed(column: Column) -> Column:
            progress.check()
            if column.name not in wanted or column.numbers is None:
                return column
            changes = np.full(table.row_count, np.nan)
            with np.errstate(over="ignore"):
                changes[rows[1:]] = np.diff(column.numbers[rows])
            return Column(column.name, "number", None, np.where(np.isinf(changes), np.nan, changes), before=column)

        table = replace(
            table, columns=tuple(map(changed, table.columns)), status=status.marked(rows[:1], RowCode.EARLIEST)
        )
        return self.recorded(
            table, f"In the order of {dates.name if dates else 'the rows'}", rows[:1], [dates.name] if dates else []
        )


def _in_order_of(dates: Column, rows: Indices) -> tuple[Indices, Indices]:
    """Return the rows that have a date, from the earliest, and those that have none."""
    readings = readings_of(dates)
    known = ~np.isnan(readings[0][rows])
    order, *others = (rows[known][np.argsort(days[rows[known]], kind="stable")] for days in readings)
    if others and (differs := order != others[0]).any():
        raise ambiguous_dates(dates, int(order[differs.argmax()]))
    if len(repeats := np.flatnonzero(np.diff(readings[0][order]) == 0)):
        raise Refusal(
            f"Changes need one row for each date, but “{dates.name}” has {dates.cell(int(order[repeats[0]]))} "
            "more than once. Filter the table to one series."
        )
    return order, rows[~known]
