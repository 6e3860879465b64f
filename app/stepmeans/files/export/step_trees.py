"""A Rule's data steps as expression trees, which the SQL and the audit workbook both spell out."""

from collections import Counter
from collections.abc import Iterator

from stepmeans.analysis.fit.rule import Rule
from stepmeans.core.errors import Refusal
from stepmeans.data.dates import read_date
from stepmeans.data.expression import Call, Expression
from stepmeans.data.steps.formula import Filter, Formula, condition
from stepmeans.data.steps.join import Join
from stepmeans.data.steps.step import Step
from stepmeans.data.table import Column, Table

_AS_STORED = {"text": "trimmed", "date": "whole day"}
"""What becomes of a formula's result on its way through a column."""


def require_key(rule: Rule, form: str) -> None:
    if rule.lookup and not rule.lookup.key:
        raise Refusal(
            f"Territories of single rows cannot be written as {form}. Cluster by a key, such as the postcode."
        )


def step_without_tree(rule: Rule, table: Table) -> Step | None:
    """Return the first step that cannot be spelled out. A column that two formulas made remembers only the last."""
    makers = Counter(done.step.name for done in table.history if isinstance(done.step, Formula))
    for step in rule.steps:
        if not (isinstance(step, Join | Filter) or (isinstance(step, Formula) and makers[step.name] == 1)):
            return step
    return None


def step_trees(rule: Rule, table: Table) -> Iterator[tuple[str | None, Expression]]:
    """Yield each formula with its name, and the filter with None. A joined column is read like any other."""
    for step in rule.steps:
        if isinstance(step, Filter):
            yield None, condition(step.text, table)
        elif isinstance(step, Formula) and (tree := table.column(step.name).origin):
            yield step.name, Call(_AS_STORED[tree.kind], (tree,), tree.kind) if tree.kind in _AS_STORED else tree


def halved(call: Call, most: int) -> Call:
    """Return the same AND, OR, MIN or MAX with no more than so many arguments."""
    if call.function not in ("AND", "OR", "MIN", "MAX") or len(call.arguments) <= most:
        return call
    middle = len(call.arguments) // 2
    halves = call.arguments[:middle], call.arguments[middle:]
    return Call(call.function, tuple(Call(call.function, half, call.kind) for half in halves), call.kind)


def computed_value(column: Column, level: str) -> str | float:
    """Return what a formula gives where its column has this level."""
    if not level or column.kind == "text":
        return level
    return read_date(level, True) if column.kind == "date" else float(level)
