"""The numpy back end of the expression tree. Text is an Arrow array with nulls, and all else floats with NaN."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stepmeans.core.arrays import Floats
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data import arrow, dates
from stepmeans.data.expression import NUDGE, Call, Constant, Expression, Reference, is_computed
from stepmeans.data.formulas.functions import COMPARISONS
from stepmeans.data.table import Table

Values = Any
"""One value for each row, or a single one that stands for all rows."""
PLAIN_NUMBER = r"^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})? *$"
"""The texts that VALUE reads."""
LONGEST_TEXT = 1_000
"""A longer result of & is a gap, or a few formulas that double a text could fill the memory."""


def values_on(expression: Expression, table: Table, progress: Progress = QUIET) -> Values:
    """Return the expression's value in every row."""

    def read(reference: Reference) -> Values:
        progress.check()
        if reference.kind == "number":
            return table.numbers(reference.name)
        column = table.column(reference.name)
        if reference.kind == "date":
            return dates.days_of(column)
        cells = arrow.whole(pc.utf8_trim_whitespace(column.cells))
        return _texts_where(~column.missing(), cells)

    values = evaluate(expression, read)
    if expression.kind == "text":
        return pa.repeat(values[0], table.row_count) if len(values) == 1 else values
    return np.broadcast_to(values, table.row_count).astype(np.float64)


@np.errstate(all="ignore")
def evaluate(expression: Expression, read: Callable[[Reference], Values]) -> Values:
    match expression:
        case Constant(None, "text"):
            return pa.nulls(1, pa.string())
        case Constant(str(text)):
            return arrow.strings([text])
        case Constant(value):
            return np.array([value], np.float64)
        case Reference():
            return read(expression)
    assert isinstance(expression, Call)
    function, arguments = expression.function, [evaluate(argument, read) for argument in expression.arguments]
    if any(isinstance(argument, pa.Array) for argument in arguments):
        rows = max(map(len, arguments))
        arguments = [pa.repeat(a[0], rows) if isinstance(a, pa.Array) and len(a) < rows else a for a in arguments]
        return _compared_texts(function, *arguments) if function in COMPARISONS else _ON_TEXT[function](*arguments)
    if function in COMPARISONS:
        return _compared(function, arguments[0], arguments[1], any(map(is_computed, expression.arguments)))
    result = _ON_NUMBERS[function](*arguments)
    if function in _CAN_OVERFLOW:
        result[np.isinf(result)] = np.nan
    return result


_ORDERS = dict(
    zip(COMPARISONS, (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge), strict=True)
)


def _compared(function: str, left: Floats, right: Floats, is_nudged: bool) -> Floats:
    difference = left - right
    if is_nudged:
        difference[np.abs(difference) <= NUDGE * np.abs(left)] = 0.0
    return np.where(np.isnan(difference), np.nan, _ORDERS[function](difference, 0.0))


def _compared_texts(function: str, left: pa.Array, right: pa.Array) -> Floats:
    left, right = pc.utf8_lower(left), pc.utf8_lower(right)
    return _compared(function, _floats(pc.greater(left, right)), _floats(pc.less(left, right)), is_nudged=False)


def _decided_by(decisive: float, *truths: Floats) -> Floats:
    """AND and OR. One decisive argument settles the result, so a gap in another is then not needed."""
    settled = reduce(operator.or_, (truth == decisive for truth in truths))
    return np.where(settled, decisive, 0 * sum(truths) + 1 - decisive)


def _floor(values: Floats) -> Floats:
    whole = np.floor(values)
    return np.where((values > whole) & (whole + 1 - values <= NUDGE * np.abs(values)), whole + 1, whole)


def _round(values: Floats, digits: Floats) -> Floats:
    digits = np.trunc(np.clip(digits, -100, 100))
    up, down = 10.0 ** np.maximum(digits, 0), 10.0 ** np.maximum(-digits, 0)
    scaled = np.abs(values) * up / down
    return np.where(scaled >= 1e14, values, np.sign(values) * _floor(scaled + 0.5) * down / up) + 0.0


def _remainder(values: Floats, divisors: Floats) -> Floats:
    """A rounding error is no remainder: it could have the wrong sign."""
    rest = values - divisors * _floor(values / divisors)
    return np.where(np.abs(rest) <= NUDGE * np.abs(values), 0.0, rest)


def _power(base: Floats, exponent: Floats) -> Floats:
    undefined = np.isnan(base + exponent) | ((base == 0) & (exponent == 0))
    return np.where(undefined, np.nan, base**exponent)


def _date_part(days: Floats, unit: str, within: str, first: int) -> Floats:
    known = dates.as_dates(days).astype(f"datetime64[{unit}]")
    counted = known - known.astype(f"datetime64[{within}]") if within else known
    return np.where(np.isnat(known), np.nan, counted.astype(np.int64) + first)


def _number_as_text(values: Floats) -> pa.Array:
    """A number that needs an exponent is a gap, since every program writes one in its own way."""
    distinct, places = np.unique(values + 0.0, return_inverse=True)
    is_plain = (distinct == 0) | ((np.abs(distinct) >= 1e-4) & (np.abs(distinct) < 1e15))
    texts = _texts_where(is_plain, arrow.strings([f"{value:.15g}" for value in distinct.tolist()]))
    return texts.take(arrow.from_numpy(places))


_CAN_OVERFLOW = {*"+-*/^", "EXP", "LN", "LOG10", "ROUND", "MOD"}
_ON_NUMBERS: dict[str, Callable[..., Values]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": _power,
    "negated": lambda values: 0.0 - values,
    "IF": lambda test, then, otherwise: np.where(np.isnan(test), np.nan, np.where(test == 1, then, otherwise)),
    "IFERROR": lambda values, otherwise: np.where(np.isnan(values), otherwise, values),
    "ISBLANK": lambda values: np.isnan(values).astype(np.float64),
    "AND": lambda *truths: _decided_by(0.0, *truths),
    "OR": lambda *truths: _decided_by(1.0, *truths),
    "NOT": lambda truths: 1 - truths,
    "MIN": lambda *values: reduce(np.minimum, values),
    "MAX": lambda *values: reduce(np.maximum, values),
    "ABS": np.abs,
    "LN": np.log,
    "LOG10": np.log10,
    "EXP": np.exp,
    "SQRT": np.sqrt,
    "INT": _floor,
    "ROUND": _round,
    "MOD": _remainder,
    "YEAR": lambda days: _date_part(days, "Y", "", 1970),
    "MONTH": lambda days: _date_part(days, "M", "Y", 1),
    "DAY": lambda days: _date_part(days, "D", "M", 1),
    "truth as number": lambda truths: truths,
    "number as text": _number_as_text,
    "number as date": dates.days_from_numbers,
    "whole day": lambda days: (dates.as_dates(days) - dates.DAY_ZERO) / np.timedelta64(1, "D"),
}


def _floats(values: pa.Array) -> Floats:
    return arrow.to_numpy(pc.coalesce(values.cast(pa.float64()), arrow.from_numpy(np.array([np.nan]))[0]))


def _texts_where(known: np.ndarray, texts: pa.Array) -> pa.Array:
    """Return the texts with a gap wherever they are not known."""
    known = np.broadcast_to(known, len(texts))
    return texts if known.all() else pc.if_else(arrow.from_numpy(known), texts, pa.nulls(len(texts), pa.string()))


def _part(texts: pa.Array, start: Floats, length: Floats) -> pa.Array:
    """MID. A start below 0 counts from the end. An empty result is a gap, as a blank cell is."""
    start, length = (np.trunc(np.clip(part, -(2**30), 2**30)) for part in (start, length))
    usable = (start != 0) & ~np.isnan(start) & (length > 0)
    first = np.where(usable, start - (start > 0), 0).astype(np.int64)
    stop = np.where(usable, np.where(start < 0, 2**30, first + length), 0).astype(np.int64)
    if len(first) == 1:
        parts = pc.utf8_slice_codeunits(texts, int(first[0]), int(stop[0]))
    else:
        cuts = zip(texts.to_pylist(), first.tolist(), stop.tolist(), strict=True)
        parts = arrow.strings([(text or "")[a:b] for text, a, b in cuts])
    return _texts_where(_floats(pc.binary_length(parts)) > 0, parts)


def _joined(left: pa.Array, right: pa.Array) -> pa.Array:
    fits = _floats(pc.utf8_length(left)) + _floats(pc.utf8_length(right)) <= LONGEST_TEXT
    return pc.binary_join_element_wise(_texts_where(fits, left), right, arrow.string(""))


def _value(texts: pa.Array) -> Floats:
    readable = _floats(pc.match_substring_regex(texts, PLAIN_NUMBER)) == 1
    numbers = _floats(pc.utf8_trim_whitespace(_texts_where(readable, texts)))
    return np.where(np.isinf(numbers), np.nan, numbers)


def _chosen(test: Floats, then: pa.Array, otherwise: pa.Array) -> pa.Array:
    test = np.broadcast_to(test, len(then))
    return pc.if_else(arrow.from_numpy(test == 1, np.isnan(test)), then, otherwise)


_ON_TEXT: dict[str, Callable[..., Values]] = {
    "&": _joined,
    "IF": _chosen,
    "IFERROR": pc.coalesce,
    "ISBLANK": lambda texts: _floats(pc.is_null(texts)),
    "LEFT": lambda texts, length: _part(texts, np.ones(1), length),
    "RIGHT": lambda texts, length: _part(texts, -length, length),
    "MID": lambda texts, start, length: _part(texts, np.maximum(start, 0), length),
    "LEN": lambda texts: _floats(pc.utf8_length(texts)),
    "VALUE": _value,
    "trimmed": lambda texts: _part(pc.utf8_trim_whitespace(texts), np.ones(1), np.full(1, np.inf)),
}
