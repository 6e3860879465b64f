"""The SQL for each function, as PostgreSQL spells it. sqlglot translates it for the other engines.

A gap is NULL, and a truth is 1 or 0, since SQL Server and Oracle have no values for true and false. Whatever would be
an error is tested for first. Each template can stand anywhere without brackets.
"""

import re
from functools import cache

from stepmeans.data.dates import LAST_DAY
from stepmeans.data.expression import NUDGE
from stepmeans.data.formulas.evaluation import LONGEST_TEXT
from stepmeans.data.formulas.functions import COMPARISONS
from stepmeans.files.export.sql.dialects import DIALECTS, NUMBER

_NUDGE = f"{NUDGE:.16E}"
_LOGS = "LN(ABS({0}))", "LN(ABS({1}))"


def _in_range(log: str, value: str) -> str:
    """PostgreSQL fails on a result that is too small, as well as on one that is too large."""
    return f"WHEN {log} < -708 THEN 0E0 WHEN {log} < 709.78 THEN {value} END"


def _comparisons(symbol: str) -> dict[str, str]:
    exact = f"WHEN {{0}} {symbol} {{1}} THEN 1E0 WHEN NOT {{0}} {symbol} {{1}} THEN 0E0 END"
    near = f"WHEN ABS({{0}} - {{1}}) <= {_NUDGE} * ABS({{0}}) THEN {int('=' in symbol)}E0"
    return {symbol: f"CASE {exact}", f"nudged {symbol}": f"CASE {near} {exact}"}


TEMPLATES = {
    **{symbol: f"({{0}} {symbol} {{1}})" for symbol in "+-*"},
    "/": "({0} / NULLIF({1}, 0))",
    "^": "CASE WHEN {0} = 0 THEN CASE WHEN {1} > 0 THEN 0E0 END "
    "WHEN {0} < 0 AND {1} <> FLOOR({1}) AND ABS({1}) < 1E16 THEN NULL "
    + _in_range("{1} * LN(ABS({0}))", "POWER({0}, {1})"),
    # These are for values that may be near the ends of the range of a double.
    **{f"wide {s}": f"CASE WHEN ABS({{0}} / 2 {s} {{1}} / 2) < 8.98E307 THEN {{0}} {s} {{1}} END" for s in "+-"},
    "wide *": "CASE WHEN {0} = 0 OR {1} = 0 THEN {0} * {1} " + _in_range(" + ".join(_LOGS), "{0} * {1}"),
    "wide /": "CASE WHEN {1} = 0 THEN NULL WHEN {0} = 0 THEN {0} * {1} " + _in_range(" - ".join(_LOGS), "{0} / {1}"),
    **{name: template for symbol in COMPARISONS for name, template in _comparisons(symbol).items()},
    "negated": "(0E0 - {0})",
    "IF": "CASE {0} WHEN 1 THEN {1} WHEN 0 THEN {2} END",
    "IFERROR": "COALESCE({0}, {1})",
    "ISBLANK": "CASE WHEN {0} IS NULL THEN 1E0 ELSE 0E0 END",
    "AND": "CASE WHEN {0} = 0 OR {1} = 0 THEN 0E0 ELSE {0} * {1} END",
    "OR": "CASE WHEN {0} = 1 OR {1} = 1 THEN 1E0 ELSE {0} + {1} END",
    "NOT": "(1E0 - {0})",
    # LEAST and GREATEST would skip a gap on some engines.
    "MIN": "CASE WHEN {0} > {1} OR {1} IS NULL THEN {1} ELSE {0} END",
    "MAX": "CASE WHEN {0} < {1} OR {1} IS NULL THEN {1} ELSE {0} END",
    "least": "LEAST({0}, {1})",
    "ABS": "ABS({0})",
    "LN": "CASE WHEN {0} > 0 THEN LN({0}) END",
    "LOG10": "CASE WHEN {0} > 0 THEN LOG10({0}) END",
    "EXP": "CASE " + _in_range("{0}", "EXP({0})"),
    "SQRT": "CASE WHEN {0} >= 0 THEN SQRT({0}) END",
    "INT": f"CASE WHEN ABS({{0}}) < 1E15 THEN FLOOR({{0}} + ABS({{0}}) * {_NUDGE}) ELSE {{0}} END",
    "power of ten": "CASE WHEN {0} >= 100 THEN 1E100 WHEN {0} < 1 THEN 1E0 ELSE POWER(1E1, FLOOR({0})) END",
    "ROUND": "CASE WHEN ABS({0}) >= 1E14 * {2} / {1} THEN {0} "
    f"ELSE SIGN({{0}}) * FLOOR((ABS({{0}}) * {{1}} / {{2}} + 5E-1) * (1E0 + {_NUDGE})) * {{2}} / {{1}} END",
    "remainder": f"CASE WHEN ABS({{0}} - {{1}}) <= {_NUDGE} * ABS({{0}}) THEN 0E0 ELSE {{0}} - {{1}} END",
    # Text. The empty text is a gap, as it is NULL in Oracle.
    "&": f"CASE WHEN CHAR_LENGTH({{0}}) + CHAR_LENGTH({{1}}) <= {LONGEST_TEXT} THEN {{0}} || {{1}} END",
    "concatenated": "{0} || {1}",
    "character": "CHR({0})",
    "lowered": "LOWER({0})",
    "trimmed": "NULLIF(TRIM({0}), '')",
    "trimmed of": "TRIM(BOTH {1} FROM {0})",
    "count": "CASE WHEN {0} >= 1E6 THEN 1000000 WHEN {0} >= 1 THEN CAST(FLOOR({0}) AS INTEGER) END",
    "LEFT": "SUBSTRING({0} FROM 1 FOR {1})",
    "RIGHT": "SUBSTRING({0} FROM CASE WHEN CHAR_LENGTH({0}) > {1} THEN CHAR_LENGTH({0}) - {1} + 1 ELSE 1 END FOR {1})",
    "MID": "NULLIF(SUBSTRING({0} FROM {1} FOR {2}), '')",
    "padded": "CASE WHEN CHAR_LENGTH({0}) < {2} THEN SUBSTRING({1} || {0} FROM CHAR_LENGTH({0}) + 1 FOR {2}) "
    "ELSE {0} END",
    "LEN": "(CHAR_LENGTH({0}) * 1E0)",
    # PostgreSQL would cast a typed text before it tests it.
    "VALUE": f"CAST(CASE WHEN {{0}} ~ '^{NUMBER}$' THEN {{0}} END AS DOUBLE PRECISION)",
    "without exponent": "CASE WHEN ABS({0}) >= 1E-4 AND ABS({0}) < 1E15 THEN {0} WHEN {0} = 0 THEN 0E0 END",
    "15 digits": "CASE WHEN {0} = 0 THEN 1E0 ELSE POWER(1E1, 14 - FLOOR(LOG10(ABS({0})))) END",
    "digits": "RTRIM(REPLACE(CAST(CAST(ROUND({0} * {1}) / {1} AS DOUBLE PRECISION) AS VARCHAR(40)) || ' ', '.0 ', ''))",
    # Dates. A month is counted from March of the year 0, so that a leap day ends its year.
    "whole day": f"CASE WHEN {{0}} >= 1 AND {{0}} < {LAST_DAY + 1} THEN FLOOR({{0}}) * 1E0 END",
    "date": "(DATE '1899-12-30' + {0})",
    **{unit: f"CAST(EXTRACT({unit} FROM {{0}}) AS DOUBLE PRECISION)" for unit in ("YEAR", "MONTH", "DAY")},
    "seconds": "FLOOR(EXTRACT(EPOCH FROM CAST({0} AS TIMESTAMP)))",
    "days": "({0} / 86400E0 + 25569E0)",
    "eight digits": "CASE WHEN {0} >= 18E6 AND {0} < 1E8 THEN FLOOR({0}) * 1E0 END",
    "month": "CASE WHEN {0} - 1E4 * FLOOR({0} / 1E4) BETWEEN 100 AND 1299 "
    "THEN FLOOR({0} / 1E2) - 88E0 * FLOOR({0} / 1E4) - 3 END",
    "day of month": "({0} - 1E2 * FLOOR({0} / 1E2))",
    "day before month": "(FLOOR(({0} * 153 + 2) / 5 - FLOOR({0} / 12) * 1836 / 5 + 1E-1) + FLOOR(FLOOR({0} / 12) "
    "* 36525E-2) - FLOOR({0} / 1200) + FLOOR({0} / 4800) - 693900E0)",
    "number as date": f"CASE WHEN {{0}} >= 1 AND {{0}} < {LAST_DAY + 1} THEN {{0}} "
    "WHEN {1} >= 1 AND {2} + {1} <= {3} THEN {2} + {1} END",
    # Columns, whose types we do not know.
    "stored number": "CAST({0} AS DOUBLE PRECISION)",
    "stored text": "CAST({0} AS VARCHAR(4000))",
    "stored date as text": "{1}",
    "stored code": "{1}",
    "finite": "CASE WHEN ABS({0}) < 1.797E308 THEN {0} END",
    "unless": "NULLIF({0}, {1})",
}


@cache
def template(function: str, dialect: str) -> str:
    """Return it in that dialect. It is translated once, with names for its arguments, since sqlglot is slow."""
    import sqlglot

    own, sql = DIALECTS[dialect], TEMPLATES[function]
    if function in own.templates:
        sql = own.templates[function]
    elif dialect not in ("standard", "postgres"):
        named = re.sub(r"\{(\d)\}", r"argument_\1", sql)
        sql = re.sub(r"argument_(\d)", r"{\1}", sqlglot.transpile(named, "postgres", dialect)[0])
    return re.sub(r"\b\d[\d.]*E-?\d+\b", lambda found: own.double.format(found[0]), sql)
