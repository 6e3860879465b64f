"""The columns of the Rows sheet, and those that lead from the values as read through the formulas.

Every formula is stored with its result, for viewers that do not calculate. These are worked out apart from the fit's
own labels, so the check says something even then.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from stepmeans.core.arrays import Indices
from stepmeans.core.errors import TooLarge
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.arrow import from_numpy
from stepmeans.data.expression import Expression, Reference
from stepmeans.data.formulas.evaluation import Values, evaluate, values_on
from stepmeans.data.levels import as_fitted
from stepmeans.data.table import Table
from stepmeans.files.export.audit.formulas import Cells, for_a_cell, translated
from stepmeans.files.export.step_trees import computed_value

GROUPS = ROW, READ, WORKING, FORMULAS, TRANSFORMED, COMPLETE, Z, DISTANCES, RESULT = (
    "Row",
    "Values as read",
    "Parts of formulas",
    "Data steps",
    "After transforms",
    "Complete",
    "Standardized (z)",
    "Squared distance to cluster",
    "Result",
)
TOO_WIDE = "The working for so many clusters, features and formulas does not fit on a sheet. Use fewer."
_MOST_COLUMNS = 16_384


class SheetColumn(NamedTuple):
    group: str
    title: str
    values: Sequence[Any]
    formula: str | None = None
    """With # for the row's number."""
    number_format: str = "General"


class Cell(NamedTuple):
    address: str
    values: Values


class RowSheet:
    """Columns are added in any order, and sorted by their groups at the end."""

    def __init__(self, table: Table, inputs: Table, rows: Indices, progress: Progress) -> None:
        """`table` is as the data steps leave it. In `inputs`, no formula has replaced a column."""
        self._table, self._source, self.rows, self._progress = table, inputs, rows, progress
        self.computed: dict[str, Cell] = {}
        """The formulas so far. Each hides an input of its name."""
        self._inputs: dict[tuple[str, str], Cell] = {}
        self._columns: list[SheetColumn] = []

    def add(self, *fields: Any) -> str:
        """Return the address of a row's cell in the new SheetColumn."""
        self._progress.check()
        if len(self._columns) == _MOST_COLUMNS:
            raise TooLarge(TOO_WIDE)
        self._columns.append(SheetColumn(*fields))
        return f"$@{len(self._columns) - 1}@#"

    def finished(self) -> list[SheetColumn]:
        order = sorted(range(len(self._columns)), key=lambda added: GROUPS.index(self._columns[added].group))
        letters = {str(added): letter(place) for place, added in enumerate(order)}
        return [
            column._replace(formula=column.formula and re.sub(r"@(\d+)@", lambda at: letters[at[1]], column.formula))
            for column in (self._columns[added] for added in order)
        ]

    def worked_out(self, group: str, title: str, tree: Expression, parameter: Callable[[str], str] = str) -> Cell:
        def helper(part: Expression, formula: str | None) -> str:
            return self._added(WORKING, f"For {title}", part, formula).address

        cells = Cells(lambda reference: self.read(reference).address, helper, parameter)
        return self._added(group, title, tree, for_a_cell(translated(tree, cells), tree.kind))

    def read(self, reference: Reference) -> Cell:
        name, kind = key = reference.name, reference.kind
        if name in self.computed:
            return self.computed[name]
        if key not in self._inputs:
            values = _taken(values_on(reference, self._source), self.rows)
            title = name if kind == self._source.column(name).kind else f"{name}, as {kind}"
            self._inputs[key] = self._cell(READ, title, values, None, kind)
        return self._inputs[key]

    def level(self, name: str, levels: Sequence[str]) -> tuple[Cell, list[str | float]]:
        """Return the cell with a row's level, and what it holds for each of the levels. A gap is empty text."""
        if name in self.computed:
            (address, values), column = self.computed[name], self._table.column(name)
            own = [value if value == value else "" for value in _listed(values)]
            return Cell(address, own), [computed_value(column, level) for level in levels]
        found = as_fitted(self._source, self._source.column(name), levels)
        own = [found.names[code] if code >= 0 else "" for code in found.codes[self.rows].tolist()]
        known = self._inputs.get((name, "text"))
        address = known.address if known and _listed(known.values) == own else self.add(READ, name, own)
        return Cell(address, own), list(levels)

    def _added(self, group: str, title: str, tree: Expression, formula: str | None) -> Cell:
        values = evaluate(tree, lambda reference: self.read(reference).values)
        places = np.arange(len(self.rows)) % len(values)  # A constant has one value.
        return self._cell(group, title, _taken(values, places), formula, tree.kind)

    def _cell(self, group: str, title: str, values: Values, formula: str | None, kind: str) -> Cell:
        style = "yyyy-mm-dd" if kind == "date" else "General"
        return Cell(self.add(group, title, _listed(values), formula, style), values)


def _taken(values: Values, places: Indices) -> Values:
    return values.take(places if isinstance(values, np.ndarray) else from_numpy(places))


def _listed(values: Values) -> list[Any]:
    return values.tolist() if isinstance(values, np.ndarray) else [text or "" for text in values.to_pylist()]
