"""Where each SQL dialect needs more than sqlglot knows. This module is light to import: every command lists them."""

from collections.abc import Mapping
from typing import NamedTuple


class Naming(NamedTuple):
    """How one expression gives names to its intermediate values. A stage is the values that need only earlier ones."""

    whole: str
    first_stage: str
    next_stage: str
    value: str = "{sql} AS {name}"
    reference: str = "{name}"
    closing: str = ""
    """What follows the result, once for each stage."""


class Dialect(NamedTuple):
    title: str
    naming: Naming
    templates: Mapping[str, str]
    """Those of `templates.TEMPLATES` that sqlglot does not get right, as the engine spells them."""
    double: str = "{}"
    """Makes a double of a literal such as 1E0, which some engines take for a decimal."""
    text: str = "'{}'"
    quoting: str | None = None
    """The sqlglot dialect whose quotes a name gets, if not this one's."""
    folds_names: bool = False
    """Whether a name that was created without quotes can be found only without them."""
    unsafe_in_names: str = "\0"
    longest_plain: int = 250_000
    """Characters. Up to here nothing is named, since a plain CASE is what every engine takes."""
    deepest: int = 40
    """Of the nesting that `Writer` counts."""
    joins_lists_from: float = float("inf")
    """DuckDB turns so long an IN list into a join, after which the rows no longer come in the table's order."""


def _subquery(barrier: str = "") -> Naming:
    """Without the barrier, a planner would write every name out again."""
    return Naming(
        "(WITH {stages}\nSELECT {result}\nFROM {last})",
        f"{{stage}} AS (SELECT\n  {{values}}{barrier})",
        f",\n{{stage}} AS (SELECT {{last}}.*,\n  {{values}}\n  FROM {{last}}{barrier})",
    )


def _applied(source: str = "") -> Naming:
    stage = f"(SELECT\n  {{values}}{source}) {{stage}}"
    return Naming("(SELECT {result}\nFROM {stages})", stage, f"\nCROSS APPLY {stage}")


def _lambdas(stage: str, value: str, reference: str, whole: str = "{stages}{result}") -> Naming:
    """For the engines that take few correlated subqueries."""
    return Naming(whole, stage, stage, value, reference, ")[0]")


NUMBER = " *[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9][0-9]?)? *"
"""The texts that VALUE reads, without the backslashes and braces that engines disagree on."""
_LOG10 = "CASE WHEN {0} > 0 THEN LOG10({0}) END"  # sqlglot writes LOG(10, x), which is not exact.
_DIGITS = "PRINTF('%.15g', {0} + 0E0)"

DIALECTS = {
    "standard": Dialect(
        "Standard SQL",
        _subquery("\n  OFFSET 0 ROWS"),
        {
            "stored number": "({0} * 1E0)",
            "VALUE": f"CAST(CASE WHEN {{0}} SIMILAR TO '{NUMBER}' THEN {{0}} END AS DOUBLE PRECISION)",
        },
        quoting="postgres",
        folds_names=True,
        joins_lists_from=5,
    ),
    "spark": Dialect(
        "Spark SQL",
        _lambdas("TRANSFORM(ARRAY(STRUCT(\n  {values})), {stage} ->\n", "{sql} AS {name}", "{stage}.{name}"),
        {
            "stored text": "CAST({0} AS STRING)",
            "LOG10": _LOG10,
            "seconds": "TIMESTAMPDIFF(SECOND, TIMESTAMP_NTZ '1970-01-01', CAST({0} AS TIMESTAMP_NTZ))",
            "digits": "CASE WHEN {0} IS NOT NULL "
            "THEN REGEXP_REPLACE(FORMAT_STRING('%.15g', {0} + 0E0), '[.]0*$|([.][0-9]*[1-9])0+$', '$1') END",
        },
        unsafe_in_names=r"\0|\$\{",
        longest_plain=10_000,
    ),
    "duckdb": Dialect("DuckDB", _subquery(), {"digits": _DIGITS, "LOG10": _LOG10}, joins_lists_from=5),
    "postgres": Dialect(
        "PostgreSQL",
        _subquery("\n  OFFSET 0"),
        {"lowered": 'LOWER({0}) COLLATE "C"', "digits": "CAST(CAST({0} AS NUMERIC) AS TEXT)"},
        double="{}::float8",
        longest_plain=10_000,
    ),
    "sqlite": Dialect(
        "SQLite",
        _subquery("\n  LIMIT -1 OFFSET 0"),
        {
            # A cast reads any text as 0, but only a number equals its own cast.
            "stored number": "CASE WHEN CAST({0} AS NUMERIC) = {0} THEN CAST({0} AS REAL) END",
            "VALUE": "CASE WHEN CAST({0} AS NUMERIC) = {0} AND {0} NOT GLOB '*[eE]*[0-9][0-9][0-9]*' "
            "THEN CAST({0} AS REAL) END",
            "seconds": "CAST(STRFTIME('%s', {0}) AS REAL)",
            "date": "(2415018.5 + {0})",
            "YEAR": "CAST(STRFTIME('%Y', {0}) AS REAL)",
            "MONTH": "CAST(STRFTIME('%m', {0}) AS REAL)",
            "DAY": "CAST(STRFTIME('%d', {0}) AS REAL)",
            "digits": f"CASE WHEN {{0}} IS NOT NULL THEN {_DIGITS} END",  # It would print a gap as 0.
            "least": "MIN({0}, {1})",
            "LOG10": _LOG10,
        },
        quoting="mysql",  # An unknown name in double quotes would be read as text.
        longest_plain=10_000,
        deepest=14,  # Its parser's stack holds 100 symbols.
    ),
    "tsql": Dialect(
        "SQL Server",
        _applied(),
        {
            "stored text": "CAST({0} AS NVARCHAR(4000)) COLLATE Latin1_General_100_BIN2",
            "stored date as text": "CONVERT(NVARCHAR(4000), {0}, 120)",
            "stored code": "CASE WHEN TRIM(CAST({0} AS NVARCHAR(4000))) <> N'' THEN TRY_CAST({0} AS FLOAT) END",
            "VALUE": "CASE WHEN {0} LIKE N'%[0-9]%' AND {0} NOT LIKE N'%[^0-9eE+. -]%' "
            "AND {0} NOT LIKE N'%[eE]%[0-9][0-9][0-9]%' THEN TRY_CAST({0} AS FLOAT) END",
            "seconds": "DATEDIFF_BIG(SECOND, '19700101', CAST({0} AS DATETIME2))",
            "date": "DATEADD(DAY, {0}, CAST('18991230' AS DATE))",
            "digits": "FORMAT({0}, 'G15', 'en-US')",
            "LEN": "(LEN({0} + N'x') - 1E0)",  # LEN alone skips spaces at the end.
            "RIGHT": "RIGHT({0}, {1})",
            "MID": "CASE WHEN {1} < LEN({0} + N'x') THEN SUBSTRING({0}, {1}, {2}) END",
            "LOG10": _LOG10,
            "character": "NCHAR({0})",
        },
        text="N'{}'",
        deepest=20,  # It takes ten levels of CASE.
    ),
    "snowflake": Dialect(
        "Snowflake",
        _lambdas(
            "TRANSFORM(ARRAY_CONSTRUCT(OBJECT_CONSTRUCT(\n  {values})), {stage} ->\n",
            "'{name}', {sql}",
            "{stage}:{name}::{type}",
            "CAST({stages}{result} AS VARCHAR)::INTEGER",
        ),
        {
            "seconds": "DATE_PART(EPOCH_SECOND, CAST({0} AS TIMESTAMP_NTZ))",
            "least": "LEAST({0}, {1})",
        },
        double="{}::DOUBLE",
        folds_names=True,
    ),
    "bigquery": Dialect(
        "BigQuery",
        Naming("WITH({stages}\n{result})", "\n  {values},", "\n  {values},", "{name} AS {sql}"),
        {"LOG10": _LOG10, "seconds": "UNIX_SECONDS(CAST({0} AS TIMESTAMP))", "digits": "FORMAT('%.15g', {0} + 0E0)"},
        unsafe_in_names=r"[\0-\x1f`\\]",
    ),
    "oracle": Dialect(
        "Oracle",
        _applied(" FROM DUAL"),
        {
            # Its DOUBLE PRECISION is a NUMBER, which ends at 1E126. Its text of a date depends on the session.
            "stored number": "TO_BINARY_DOUBLE({0})",
            "stored code": "TO_BINARY_DOUBLE({0} DEFAULT NULL ON CONVERSION ERROR)",
            "stored date as text": "TO_CHAR(CAST({0} AS DATE), 'YYYY-MM-DD HH24:MI:SS')",
            "VALUE": f"CASE WHEN REGEXP_LIKE({{0}}, '^{NUMBER}$') THEN TO_BINARY_DOUBLE({{0}}) END",
            "seconds": "ROUND((CAST({0} AS DATE) - DATE '1970-01-01') * 86400)",
            "date": "(DATE '1899-12-30' + {0})",
            "digits": "RTRIM(TO_CHAR(CAST({0} AS NUMBER), 'FM999999999999990.999999999999999999'), '.')",
            "trimmed of": "LTRIM(RTRIM({0}, {1}), {1})",
        },
        double="{}d",
        folds_names=True,
        unsafe_in_names='[\0"]',
    ),
}
DIALECT_NAMES = {name: dialect.title for name, dialect in DIALECTS.items()}
