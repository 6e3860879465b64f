"""The functions and operators, and the conversions that give each argument the kind that it needs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from stepmeans.core.errors import Refusal
from stepmeans.data.dates import day_number, read_date
from stepmeans.data.expression import Call, Constant, Expression, Kind, Reference

GAP = Constant(None)
COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")


class Signature(NamedTuple):
    arguments: tuple[Kind | None, ...]
    """None stands for any kind, but the same one wherever it occurs."""
    result: Kind | None = "number"
    defaults: tuple[Constant, ...] = ()
    """For the last arguments."""
    repeats: bool = False
    """Whether the last argument can be given any number of times."""


_ONE, _TWO = Signature(("number",)), Signature(("number", "number"))
FUNCTIONS = {
    "IF": Signature(("truth", None, None), None, (Constant(0.0, "truth"),)),
    "IFERROR": Signature((None, None), None),
    "ISBLANK": Signature((None,), "truth"),
    "AND": Signature(("truth",), "truth", repeats=True),
    "OR": Signature(("truth",), "truth", repeats=True),
    "NOT": Signature(("truth",), "truth"),
    "MIN": Signature(("number",), repeats=True),
    "MAX": Signature(("number",), repeats=True),
    **dict.fromkeys(("ABS", "LN", "LOG10", "EXP", "SQRT", "INT"), _ONE),
    "ROUND": Signature(("number", "number"), defaults=(Constant(0.0),)),
    "MOD": _TWO,
    "LEFT": Signature(("text", "number"), "text", (Constant(1.0),)),
    "RIGHT": Signature(("text", "number"), "text", (Constant(1.0),)),
    "MID": Signature(("text", "number", "number"), "text"),
    "LEN": Signature(("text",)),
    "VALUE": Signature(("text",)),
    **dict.fromkeys(("YEAR", "MONTH", "DAY"), Signature(("date",))),
    "DATE": Signature(("number", "number", "number"), "date"),
}
"""What users can call."""
SIGNATURES = {
    **FUNCTIONS,
    **dict.fromkeys("+-*/^", _TWO),
    **dict.fromkeys(COMPARISONS, Signature((None, None), "truth")),
    "&": Signature(("text", "text"), "text"),
    "negated": _ONE,
    "truth as number": Signature(("truth",)),
    "number as text": Signature(("number",), "text"),
    "number as date": Signature(("number",), "date"),
    "trimmed": Signature(("text",), "text"),
    "whole day": Signature(("date",), "date"),
}
"""What a back end must know, DATE apart. A date can stand wherever a number is needed."""


def call(function: str, *arguments: Expression) -> Expression:
    """Return the call with its arguments converted, or refuse arguments that do not suit it."""
    signature = SIGNATURES[function]
    arguments, wanted = _completed(function, signature, arguments)
    if function in ("=", "<>") and GAP in arguments:  # As in Excel, = "" asks whether a cell is blank.
        blank = call("ISBLANK", arguments[arguments[0] == GAP])
        return blank if function == "=" else call("NOT", blank)
    if function == "&" and GAP in arguments:
        return converted(arguments[arguments[0] == GAP], "text")
    if function == "VALUE" and arguments[0].kind != "text":
        return converted(arguments[0], "number")
    if function == "DATE":
        return _date(arguments)
    if function in ("+", "-", "MIN", "MAX") and any(map(_is_date, arguments)):
        dates = sum(map(_is_date, arguments))
        arguments = tuple(converted(a, "date" if _is_date(a) else "number") for a in arguments)
        return Call(function, arguments, "number" if function in "+-" and dates == 2 else "date")
    free = _common_kind([a for a, kind in zip(arguments, wanted, strict=True) if kind is None], function)
    arguments = tuple(converted(argument, kind or free) for argument, kind in zip(arguments, wanted, strict=True))
    return Call(function, arguments, signature.result or free)


def converted(expression: Expression, kind: Kind) -> Expression:
    match expression.kind, kind, expression:
        case _, _, Constant(None):
            return Constant(None, kind)
        case (own, _, _) if own == kind:
            return expression
        case "date", "number", _:
            return expression
        case "truth", "number", _:
            return Call("truth as number", (expression,))
        case "number", "date", _:
            return Call("number as date", (expression,), "date")
        case "text", "date", Constant(str(text)) if read_date(text, True) == (day := read_date(text, False)):
            return Constant(day, "date")
        case "text", "number", Constant(str(text)) if _is_number(text):
            return Constant(float(text))
        case "number", "truth", _:
            return call("<>", expression, Constant(0.0))
        case "text", "truth", Reference():
            return call("=", expression, Constant("TRUE", "text"))
        case "number", "text", Reference(name, is_computed=False):
            return Reference(name, "text")
        case "number", "text", _:
            return Call("number as text", (expression,), "text")
        case "truth", "text", _:
            return call("IF", expression, Constant("TRUE", "text"), Constant("FALSE", "text"))
    raise Refusal(
        f"{_described(expression)} cannot be used as {_KINDS[kind]}.{_REMEDIES.get((expression.kind, kind), '')}"
    )


_KINDS = {"number": "a number", "text": "text", "truth": "true or false", "date": "a date"}
_REMEDIES = {
    ("text", "number"): " VALUE turns text into a number.",
    ("text", "date"): ' Write a date as "2024-01-31".',
    ("date", "text"): " Use YEAR, MONTH or DAY.",
}


def _described(expression: Expression) -> str:
    if isinstance(expression, Call):
        return f"The result of {expression.function}, which is {_KINDS[expression.kind]},"
    written = expression.name if isinstance(expression, Reference) else expression.value
    return f"“{written}”, which is {_KINDS[expression.kind]},"


def _completed(
    function: str, signature: Signature, arguments: tuple[Expression, ...]
) -> tuple[tuple[Expression, ...], tuple[Kind | None, ...]]:
    """Return the arguments with any defaults, and the kind that each needs."""
    wanted, lacking = signature.arguments, len(signature.arguments) - len(arguments)
    if signature.repeats and arguments:
        return arguments, wanted * len(arguments)
    if not 0 <= lacking <= len(signature.defaults):
        least = len(wanted) - len(signature.defaults)
        number = (
            f"{least} or more" if signature.repeats else f"{least} or {len(wanted)}" if signature.defaults else least
        )
        raise Refusal(f"{function} takes {number} argument{'' if number == 1 else 's'}, not {len(arguments)}.")
    return arguments + signature.defaults[len(signature.defaults) - lacking :], wanted


def _common_kind(arguments: Sequence[Expression], function: str) -> Kind:
    kinds = {argument.kind for argument in arguments if argument != GAP}
    if len(kinds) == 1:
        return kinds.pop()
    texts = [a for a in arguments if a.kind == "text"]
    if "date" in kinds or (texts and any(map(_is_date, arguments))):
        return "date"
    # A code is compared by its value, whether it is typed as 731 or as "00731".
    by_value = function in COMPARISONS and all(isinstance(t, Constant) and _is_number(str(t.value)) for t in texts)
    return "text" if texts and not by_value else "number"


def _is_date(expression: Expression) -> bool:
    return expression.kind == "date" or (isinstance(expression, Reference) and expression.holds_dates)


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def _date(arguments: Sequence[Expression]) -> Constant:
    try:
        year, month, day = (int(a.value or 0) for a in arguments if isinstance(a, Constant))
        return Constant(day_number(year, month, day), "date")
    except (ValueError, OverflowError):
        raise Refusal("DATE takes a typed year, month and day, such as DATE(2024, 1, 31).") from None
