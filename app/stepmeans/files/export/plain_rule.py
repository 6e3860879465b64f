"""The rules that the SQL and the audit workbook can spell out."""

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.rule import rule_of
from stepmeans.analysis.fit.space import FittedFeature
from stepmeans.core.errors import Refusal
from stepmeans.data.steps.formula import Formula
from stepmeans.data.table import Table


def source_columns(table: Table, name: str) -> tuple[str, ...]:
    return table.column(name).ratio or (name,)


def weight_gaps(fit: Fit) -> FittedFeature | None:
    """Also refuse a rule with more than plain columns and ratios."""
    rule = rule_of(fit)
    if rule.segments or any(
        not (isinstance(step, Formula) and fit.table.column(step.name).ratio) for step in rule.steps
    ):
        raise Refusal("Segments and data steps other than ratios cannot be written out yet.")
    return FittedFeature(rule.weight_gaps, 0.0) if rule.weight_gaps else None
