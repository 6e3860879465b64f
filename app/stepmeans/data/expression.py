"""The expression tree: how a value follows from a row's columns. Formulas, ratios and transforms all become one.

It has three back ends: `data.formulas.evaluation` for numpy, and those of the SQL and the audit workbook.
A date is a count of days as in Excel. A gap in an argument that is needed makes the result a gap.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Kind = Literal["number", "text", "truth", "date"]


@dataclass(frozen=True)
class Constant:
    value: float | str | None
    """None is a gap, and a truth is 1 or 0."""
    kind: Kind = "number"
    parameter: str = ""
    """Which fitted parameter it is, such as "Cap", so that a workbook can refer to its cell."""


@dataclass(frozen=True)
class Reference:
    """A column. A column of numbers that is read as text gives its cells as they were written."""

    name: str
    kind: Kind = "number"
    holds_dates: bool = False
    """Whether the numbers are dates such as 20240131."""
    is_computed: bool = False
    """Whether an earlier formula made it. Its numbers were then never written, and may have rounding errors."""


@dataclass(frozen=True)
class Call:
    function: str
    """One of `data.formulas.functions.SIGNATURES`. Its arguments have the kinds that it needs."""
    arguments: tuple["Expression", ...]
    kind: Kind = "number"


Expression: TypeAlias = Constant | Reference | Call

NUDGE = 2.0**-50
"""As Excel does, comparisons, ROUND and INT overlook so small a relative error, so that 0.1 + 0.2 = 0.3."""


def is_computed(expression: Expression) -> bool:
    return isinstance(expression, Call) or (isinstance(expression, Reference) and expression.is_computed)


def references(expression: Expression) -> list[Reference]:
    """Return the columns that an expression reads, in order and each once."""
    if isinstance(expression, Call):
        return list(dict.fromkeys(found for argument in expression.arguments for found in references(argument)))
    return [expression] if isinstance(expression, Reference) else []


def quotient_of(expression: Expression | None) -> tuple[str, str] | None:
    """Return the two columns of a plain ratio a / b. Where rows are pooled, it is a ratio of sums."""
    match expression:
        case Call("/", (Reference(above), Reference(below))):
            return above, below
    return None
