"""Names, texts and numbers as SQL that means the same on every engine."""

import re

from stepmeans.core.errors import Refusal
from stepmeans.files.export.sql.templates import template
from stepmeans.files.export.sql.writer import Sql, Writer

# Words that some widely used engine reserves, or reads as a function without parentheses.
_RESERVED_WORDS = """
    add all alter analyse analyze and anti any array as asc asof asymmetric at authorization begin between bigint
    binary both by call case cast change check collate collation column columns concurrently connect constraint create
    cross cube current database default deferrable define delete desc describe distinct div do drop else end escape
    except exclude exec execute exists false fetch file filter following for foreign freeze from full function
    generated glob grant group grouping groups hash having if ignore ilike in index initially inner insert int integer
    intersect interval into is isnull join key lambda lateral leading left like limit localtime localtimestamp map
    match merge minus mod natural new no not notnull null nulls of offset on only option or order outer over overlaps
    partition percent pivot pivot_longer pivot_wider placing plan positional preceding primary procedure public
    qualify range rank recursive references regexp returning right rlike rollup row rownum rows sample schema select
    semi session_user set show similar some start struct summarize symmetric sysdate system_user table tablesample
    then time to top trailing trigger true try_cast tuple unbounded union unique unknown unnest unpack unpivot update
    user using values variadic verbose view when where window with within
"""
_RESERVED_IN = {
    "oracle": """
        access audit char cluster comment compress date decimal exclusive float identified immediate increment initial
        level lock long maxextents minus mlslabel mode modify noaudit nocompress nowait number offline online pctfree
        prior raw rename resource revoke rowid session share size smallint successful synonym uid validate varchar
        varchar2 whenever
    """,
    "snowflake": "account connection gscluster increment issue organization revoke whenever",
}

# Engines disagree on how to escape a quote or a backslash. Spark fills in ${...} first, and Oracle's tools &name.
_UNSAFE = re.compile(r"(['\\&\x00-\x1f\x7f]|\$(?=\{))")


def is_bare(name: str, dialect: str) -> bool:
    """Whether the name can stand without quotes."""
    word, reserved = name.lower(), f"{_RESERVED_WORDS} {_RESERVED_IN.get(dialect, '')}".split()
    return bool(re.fullmatch(r"[a-z]\w*", name, re.ASCII | re.I)) and word not in reserved and word[:8] != "current_"


def identifier(writer: Writer, name: str) -> Sql:
    from sqlglot import to_identifier

    own, dialect = writer.dialect, writer.dialect_name
    if re.search(own.unsafe_in_names, name):
        raise Refusal(f"The name “{name}” cannot be written safely in {own.title}. Rename the column.")
    if own.folds_names and is_bare(name, dialect):
        return Sql(name)
    return Sql(to_identifier(name, quoted=True).sql(own.quoting or dialect))


def text(writer: Writer, value: str) -> Sql:
    character, between = (template(name, writer.dialect_name) for name in ("character", "concatenated"))
    parts = [
        character.format(ord(piece)) if place % 2 else writer.dialect.text.format(piece)
        for place, piece in enumerate(_UNSAFE.split(value))
        if piece
    ]
    return Sql(parts[0] if len(parts) == 1 else f"({between.format('', '').join(parts)})", is_text=True)


def double(writer: Writer, value: float) -> Sql:
    """The exponent makes it a double. Without one it is a decimal, whose products round or overflow."""
    digits, _, exponent = repr(float(value) + 0.0).partition("e")
    literal = writer.dialect.double.format(f"{digits.removesuffix('.0')}E{int(exponent or 0)}")
    is_wide = value != 0 and not 1e-50 < abs(value) < 1e50
    return Sql(f"({literal})" if value < 0 else literal, is_wide=is_wide)  # A bare minus could start a comment.
