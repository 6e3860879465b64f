"""The steps that are written as formulas: a computed column, and the filter."""

from dataclasses import replace
from typing import Self

import numpy as np
import pyarrow as pa

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data import arrow
from stepmeans.data.dates import date_texts
from stepmeans.data.expression import Expression, references
from stepmeans.data.formulas.evaluation import values_on
from stepmeans.data.formulas.functions import converted
from stepmeans.data.formulas.parsing import FormulaError, parse, written_name
from stepmeans.data.status import RowCode
from stepmeans.data.steps.step import Reader, Step
from stepmeans.data.table import Column, Table
from stepmeans.data.words import count


class Formula(Step, frozen=True):
    name: str
    text: str

    @classmethod
    def ratio(cls, name: str, numerator: str, denominator: str) -> Self:
        return cls(name, f"{written_name(numerator)} / {written_name(denominator)}")

    @property
    def title(self) -> str:
        return f"{self.name} = {self.text}"

    def run(self, table: Table, read: Reader, progress: Progress) -> Table:
        column = computed_column(self.name, expression := parse(self.text, table), table, progress)
        gaps = np.flatnonzero(column.missing() & table.status.has([RowCode.IN_USE]))
        summary = f"{count(len(gaps), 'row')} without a value" if len(gaps) else "No gaps"
        return self.recorded(table, summary, gaps, _names_in(expression), [column])


class Filter(Step, frozen=True):
    text: str

    singles_out = "removed by the filter"

    @property
    def title(self) -> str:
        return f"Keep rows where {self.text}"

    def run(self, table: Table, read: Reader, progress: Progress) -> Table:
        expression = condition(self.text, table)
        in_use, truths = table.status.has([RowCode.IN_USE]), values_on(expression, table, progress)
        removed = np.flatnonzero(in_use & (truths != 1))
        if len(removed) == in_use.sum():
            raise Refusal(f"The filter {self.text} is true for no row of {table.name}. Change it, or remove it.")
        summary = f"{in_use.sum() - len(removed):,} kept, {len(removed):,} removed"
        if gaps := int(np.isnan(truths[removed]).sum()):
            summary += f", {gaps:,} of them for a gap"
        table = replace(table, status=table.status.marked(removed, RowCode.FILTERED))
        return self.recorded(table, summary, removed, _names_in(expression))


def condition(text: str, table: Table) -> Expression:
    """Return the tree of a formula that must be true or false."""
    expression = parse(text, table)
    try:
        return converted(expression, "truth")
    except Refusal as refusal:
        raise FormulaError(text, 0, f"{refusal} Write a comparison, such as age >= 18.") from None


def _names_in(expression: Expression) -> list[str]:
    return [reference.name for reference in references(expression)]


def computed_column(name: str, expression: Expression, table: Table, progress: Progress) -> Column:
    """Return an ordinary column. True and false become 1 and 0."""
    expression = converted(expression, "number") if expression.kind == "truth" else expression
    values = values_on(expression, table, progress)
    if expression.kind == "text":
        return Column(name, "text", pa.chunked_array([arrow.as_text(values)]), origin=expression)
    values[list(table.not_data)] = np.nan
    if expression.kind == "date":
        return Column(name, "date", pa.chunked_array([date_texts(values)]), origin=expression)
    return Column(name, "number", None, values, origin=expression)
