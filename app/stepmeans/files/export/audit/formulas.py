"""The Excel back end of the expression tree. Inside a formula a gap is an error, which Excel then passes on."""

import re
from collections.abc import Callable
from typing import NamedTuple

from stepmeans.data.dates import LAST_DAY
from stepmeans.data.expression import Call, Constant, Expression, Kind, Reference
from stepmeans.data.formulas.evaluation import LONGEST_TEXT
from stepmeans.data.formulas.functions import COMPARISONS
from stepmeans.files.export.step_trees import halved

_LONGEST_REPEATED = 40
_MOST_BRACKETS = 24
"""In an argument. This keeps a formula within Excel's 64 levels and 8,192 characters."""

_IS_DAY = f"AND({{0}}>=1,{{0}}<{LAST_DAY + 1})"
# Excel has no year before 1900, but the calendar repeats after 400 years, or 146,097 days.
_MONTH = "MOD(INT({0}/100),100)"
_SHIFTED = f"DATE(2000+MOD(INT({{0}}/10000),400),{_MONTH},MOD(INT({{0}}),100))"
# With an e in front, a sign can only follow an e. Four patterns are then left when the digits are taken out.
_UNSIGNED = 'SUBSTITUTE(SUBSTITUTE("e"&LOWER(TRIM({0})),"e+","e"),"e-","e")'
_PATTERN = "SUBSTITUTE(" * 10 + _UNSIGNED + "".join(f',"{digit}","")' for digit in range(10))
# TRIM would also close up the spaces between words.
_LAST_LETTER = (
    'FIND(CHAR(1),SUBSTITUTE({0},RIGHT(TRIM({0})),CHAR(1),LEN({0})-LEN(SUBSTITUTE({0},RIGHT(TRIM({0})),""))))'
)

_TEMPLATES = {
    **{symbol: f"({{0}}{symbol}{{1}})" for symbol in (*"+-*/", *COMPARISONS)},
    "^": "IF(OR(AND({0}=0,{1}<=0),AND({0}<0,{1}<>INT({1}))),NA(),{0}^{1})",
    "negated": "(0-{0})",
    "ISBLANK": "ISERROR({0})",
    "ROUND": "ROUND({0},TRUNC(MAX(-100,MIN({1},100))))",
    "MOD": "({0}-{1}*INT({0}/{1}))",
    "&": f"IF(LEN({{0}})+LEN({{1}})<={LONGEST_TEXT},{{0}}&{{1}},NA())",
    **{side: f"IF({{1}}>=1,{side}({{0}},MIN({{1}},32767)),NA())" for side in ("LEFT", "RIGHT")},
    "MID": "IF(AND({1}>=1,{1}<LEN({0})+1,{2}>=1),MID({0},{1},MIN({2},32767)),NA())",
    "VALUE": f'IF(AND(ISNUMBER(FIND("|"&{_PATTERN}&"|","|e|e.|ee|e.e|")),ISERROR(FIND("|",{{0}})),TRIM({{0}})<>"",'
    f'LEN({_UNSIGNED})-IFERROR(FIND("e",{_UNSIGNED},2),9999)<3),_xlfn.NUMBERVALUE({{0}},".",","),NA())',
    **{unit: f"IF({_IS_DAY},{unit}(INT({{0}})),NA())" for unit in ("YEAR", "MONTH", "DAY")},
    "truth as number": "IF({0},1,0)",
    "number as text": 'IF(OR({0}=0,AND(ABS({0})>=0.0001,ABS({0})<1E+15)),SUBSTITUTE({0}&"",",","."),NA())',
    "number as date": f"IF({_IS_DAY},{{0}},IF(AND({{0}}>=18000000,{{0}}<100000000,MONTH({_SHIFTED})={_MONTH}),"
    f"{_SHIFTED}+146097*(INT({{0}}/4000000)-5),NA()))",
    "trimmed": f'IF(TRIM({{0}})="",NA(),MID(LEFT({{0}},{_LAST_LETTER}),FIND(LEFT(TRIM({{0}})),{{0}}),32767))',
    "whole day": f"IF({_IS_DAY},INT({{0}}),NA())",
}
"""The functions that are not Excel's own as they stand."""


class Cells(NamedTuple):
    """Each function returns the address of a cell."""

    column: Callable[[Reference], str]
    helper: Callable[[Expression, str | None], str]
    """Makes a column for part of a formula, from its text, or for a typed constant."""
    parameter: Callable[[str], str]


def translated(expression: Expression, cells: Cells) -> str:
    match expression:
        case Constant(None):
            return "NA()"
        case Constant(parameter=name) if name:
            return cells.parameter(name)
        case Constant(str(text)):  # Any other text stays out of the formula, where it could be taken for more.
            return f'"{text}"' if re.fullmatch(r"[A-Za-z0-9 .,/-]{1,40}", text) else cells.helper(expression, None)
        case Constant(value, "truth"):
            return "TRUE" if value else "FALSE"
        case Constant(value):
            number = repr(value).upper().removesuffix(".0")
            return f"({number})" if number[0] == "-" else number
        case Reference():
            return _read(cells.column(expression), expression.kind)
    assert isinstance(expression, Call)
    call = halved(expression, 6)
    template, arguments = _template(call), []
    for place, argument in enumerate(call.arguments):
        text = translated(argument, cells)
        is_repeated = template.count(f"{{{place}}}") > 1 and len(text) > _LONGEST_REPEATED
        if isinstance(argument, Call) and (is_repeated or text.count("(") > _MOST_BRACKETS):
            text = _read(cells.helper(argument, for_a_cell(text, argument.kind)), argument.kind)
        arguments.append(text)
    return template.format(*arguments)


def for_a_cell(formula: str, kind: Kind) -> str:
    """In a cell, a gap is empty text and a truth is 1 or 0."""
    return f'IFERROR({f"IF({formula},1,0)" if kind == "truth" else formula},"")'


def _read(cell: str, kind: Kind) -> str:
    if kind == "text":
        return f'IF({cell}="",NA(),{cell}&"")'
    return f"IF(ISNUMBER({cell}),{cell}{'=1' if kind == 'truth' else ''},NA())"


def _template(call: Call) -> str:
    function, places = call.function, [f"{{{place}}}" for place in range(len(call.arguments))]
    native = f"{function}({','.join(places)})"
    if function in ("AND", "OR"):  # One decisive argument settles it, although another is a gap.
        known = ",".join(f"IFERROR({place},{'TRUE' if function == 'AND' else 'FALSE'})" for place in places)
        return f"IF(AND({known}),{native},FALSE)" if function == "AND" else f"IF(OR({known}),TRUE,{native})"
    if function in COMPARISONS and call.arguments[0].kind == "text":
        same = "EXACT(LOWER({0}),LOWER({1}))"
        return {"=": same, "<>": f"NOT({same})"}.get(function, f"(LOWER({{0}}){function}LOWER({{1}}))")
    if function == "ROUND" and isinstance(digits := call.arguments[1], Constant) and digits.value in range(16):
        return native
    return _TEMPLATES.get(function, native)
