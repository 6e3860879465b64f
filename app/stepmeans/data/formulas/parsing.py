"""From the text of a formula to an expression tree."""

import math
import re
from functools import cache
from typing import Any

from stepmeans.core.errors import Refusal
from stepmeans.data.column_reasons import ColumnReason
from stepmeans.data.expression import Constant, Expression, Reference
from stepmeans.data.formulas.functions import FUNCTIONS, GAP, call
from stepmeans.data.names import similar_name
from stepmeans.data.table import Table

MAX_LENGTH = 8_192
MAX_DEPTH = 100
"""Of functions and operators inside each other. Each term of a sum counts as a level."""

_NAME = r"[^\W\d][\w.]*"
# The levels are Excel's: a sign binds tighter than ^, and ^ groups from the left.
_GRAMMAR = rf"""
?start: "="? comparison
?comparison: joined | comparison (ORDER | EQUALS) joined -> binary
?joined: sum | joined AMPERSAND sum -> binary
?sum: product | sum (PLUS | MINUS) product -> binary
?product: power | product TIMES power -> binary
?power: share | power CARET share -> binary
?share: signed | share PERCENT -> percent
?signed: atom | (PLUS | MINUS) signed -> sign
?atom: NUMBER | TEXT | NAME | BRACKETED | "(" comparison ")"
    | NAME "(" (comparison (("," | ";") comparison)*)? ")" -> function
ORDER: /<>|<=|>=|<|>/
EQUALS: "="
AMPERSAND: "&"
PLUS: "+"
MINUS: "-"
TIMES: /[*\/]/
CARET: "^"
PERCENT: "%"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
TEXT: /"([^"]|"")*"/
NAME: /{_NAME}/
BRACKETED: /\[([^\]]|\]\])+\]/
%ignore /\s+/
"""


class FormulaError(Refusal):
    """`cause` is the message without the formula, and `position` counts its characters from 0."""

    def __init__(self, text: str, position: int, cause: str) -> None:
        super().__init__(f"In the formula “{text[:120]}”, at character {position + 1}: {cause}")
        self.text, self.position, self.cause = text, position, cause


def written_name(name: str) -> str:
    """Return a column's name as a formula spells it."""
    is_plain = re.fullmatch(_NAME, name) and name.upper() not in ("TRUE", "FALSE")
    return name if is_plain else f"[{name.replace(']', ']]')}]"


def parse(text: str, table: Table) -> Expression:
    from lark import UnexpectedInput

    if len(text) > MAX_LENGTH:
        raise FormulaError(text, MAX_LENGTH, f"A formula can have {MAX_LENGTH:,} characters. Split it into several.")
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        if getattr(getattr(error, "token", None), "type", "") == "$END":
            raise FormulaError(text, len(text), "It ends too soon. Add the missing value or bracket.") from None
        position = error.pos_in_stream or 0
        remedy = "A name with spaces goes in [brackets], text in double quotes, and numbers have a decimal point."
        raise FormulaError(text, position, f"“{text[position : position + 12]}” cannot stand here. {remedy}") from None
    return _built(tree, text, table, 0)


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", maybe_placeholders=False)


def _built(node: Any, text: str, table: Table, depth: int) -> Expression:
    is_leaf = isinstance(node, str)
    token = node if is_leaf else node.children[node.data in ("binary", "percent")]
    if depth > MAX_DEPTH:
        raise FormulaError(text, token.start_pos, f"It has more than {MAX_DEPTH} levels. Split it into several.")
    arguments = [
        _built(child, text, table, depth + 1) for child in ([] if is_leaf else node.children) if child is not token
    ]
    try:
        return _leaf(token, table) if is_leaf else _branch(node.data, token.value, arguments)
    except Refusal as refusal:
        raise FormulaError(text, token.start_pos, str(refusal)) from None


def _branch(rule: str, symbol: str, arguments: list[Expression]) -> Expression:
    if rule == "binary":
        return call(symbol, *arguments)
    if rule == "percent":
        return call("/", *arguments, Constant(100.0))
    if rule == "sign":
        return call("negated", *arguments) if symbol == "-" else arguments[0]
    if symbol.upper() not in FUNCTIONS:
        close = similar_name(symbol, FUNCTIONS)
        raise Refusal(
            f"There is no function {symbol}. " + (f"Did you mean {close}?" if close else f"Use {', '.join(FUNCTIONS)}.")
        )
    return call(symbol.upper(), *arguments)


def _leaf(token: Any, table: Table) -> Expression:
    if token.type == "NUMBER":
        if math.isinf(value := float(token)):
            raise Refusal(f"{token} is too large a number.")
        return Constant(value)
    if token.type == "TEXT":
        return Constant(words, "text") if (words := token[1:-1].replace('""', '"')) else GAP
    if token.type == "NAME" and token.upper() in ("TRUE", "FALSE"):
        return Constant(float(token.upper() == "TRUE"), "truth")
    column = table.column(token.value if token.type == "NAME" else token[1:-1].replace("]]", "]"))
    if column.kind in ("text", "date"):
        return Reference(column.name, column.kind)
    return Reference(column.name, "number", column.set_aside == ColumnReason.DATE, column.origin is not None)
