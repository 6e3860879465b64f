"""The SQL back end of the expression tree."""

from collections.abc import Callable

from stepmeans.data.expression import Call, Constant, Expression, Reference, is_computed
from stepmeans.data.formulas.functions import COMPARISONS
from stepmeans.files.export.sql.literals import double, text
from stepmeans.files.export.sql.writer import Sql, Writer
from stepmeans.files.export.step_trees import halved


def translated(writer: Writer, expression: Expression, read: Callable[[Reference], Sql]) -> Sql:
    match expression:
        case Constant(None, kind):  # A bare NULL has no type, which some engines refuse.
            anything = text(writer, "x") if kind == "text" else double(writer, 0)
            return writer.call("unless", anything, anything, is_text=kind == "text")
        case Constant(str(words)):
            return text(writer, words)
        case Constant(value) if value is not None:
            return double(writer, float(value))
        case Reference():
            return read(expression)
    assert isinstance(expression, Call)
    call = halved(expression, 2)
    arguments = [translated(writer, argument, read) for argument in call.arguments]
    is_wide = call.function in ("EXP", "^") or any(argument.is_wide for argument in arguments)
    result = _applied(writer, call, arguments)
    return result._replace(is_text=call.kind == "text", is_wide=is_wide and call.kind in ("number", "date"))


def _applied(writer: Writer, call: Call, arguments: list[Sql]) -> Sql:
    function, (first, *rest) = call.function, arguments
    match function:
        case "truth as number" | "AND" | "OR" | "MIN" | "MAX" if not rest:
            return first
        case "+" | "-" | "*" | "/":
            return _arithmetic(writer, function, *arguments)
        case _ if function in COMPARISONS and call.arguments[0].kind == "text":
            return writer.call(function, *(writer.call("lowered", side, is_text=True) for side in arguments))
        case _ if function in COMPARISONS and any(map(is_computed, call.arguments)):
            return writer.call(f"nudged {function}", *arguments)
        case "ROUND":
            return writer.call(function, first, *_powers_of_ten(writer, call.arguments[1], *rest))
        case "MOD":
            value, divisor = map(writer.named, arguments)
            times = writer.call("INT", _arithmetic(writer, "/", value, divisor))._replace(is_wide=value.is_wide)
            return writer.call("remainder", value, _arithmetic(writer, "*", divisor, times))
        case "LEFT" | "RIGHT" | "MID":
            counts = (_count(writer, *pair) for pair in zip(call.arguments[1:], rest, strict=True))
            return writer.call(function, first, *counts)
        case "YEAR" | "MONTH" | "DAY":
            day = writer.filled("CAST({} AS INTEGER)", writer.named(writer.call("whole day", first)))
            return writer.call(function, writer.call("date", day))
        case "number as text":
            return number_as_text(writer, first)
        case "number as date":
            return _number_as_date(writer, writer.named(first))
    return writer.call(function, *arguments)


def _arithmetic(writer: Writer, symbol: str, left: Sql, right: Sql) -> Sql:
    return writer.call(f"wide {symbol}" if left.is_wide or right.is_wide else symbol, left, right)


def _powers_of_ten(writer: Writer, digits: Expression, sql: Sql) -> list[Sql]:
    """Return what ROUND multiplies and divides by. One of them is 1, since 0.01 is not exact."""
    if isinstance(digits, Constant) and isinstance(digits.value, float):
        return [double(writer, 10.0 ** int(min(max(way * digits.value, 0), 100))) for way in (1, -1)]
    sql = writer.named(sql)
    return [writer.call("power of ten", sql), writer.call("power of ten", writer.call("negated", sql))]


def _count(writer: Writer, count: Expression, sql: Sql) -> Sql:
    if isinstance(count, Constant) and isinstance(count.value, float) and 1 <= count.value < 1e6:
        return Sql(str(int(count.value)))
    return writer.call("count", sql)


def number_as_text(writer: Writer, number: Sql) -> Sql:
    number = writer.named(writer.call("without exponent", number))
    return writer.call("digits", number, writer.call("15 digits", number), is_text=True)


def _number_as_date(writer: Writer, number: Sql) -> Sql:
    """By arithmetic, since an engine fails on a day that no calendar has."""
    digits = writer.named(writer.call("eight digits", number))
    month = writer.named(writer.call("month", digits))
    ends = (writer.call("day before month", m) for m in (month, writer.call("+", month, Sql("1"))))
    return writer.call("number as date", number, writer.call("day of month", digits), *ends)
