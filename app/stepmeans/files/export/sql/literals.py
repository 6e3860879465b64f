"""Names, texts and numbers as SQL that means the same on every engine."""

import re

from stepmeans.core.errors import Refusal

Dialect = str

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
_RESERVED = frozenset(_RESERVED_WORDS.split())

# Engines disagree on how to escape a quote or a backslash, and Spark fills in ${...} before it parses.
_UNSAFE = re.compile(r"(['\\\x00-\x1f\x7f]|\$(?=\{))")


def is_bare(name: str) -> bool:
    word = name.lower()
    return (
        bool(re.fullmatch(r"[a-z_]\w*", word, re.ASCII)) and word not in _RESERVED and not word.startswith("current_")
    )


def identifier(name: str, dialect: Dialect) -> str:
    """No way of quoting a name works everywhere, so a name is quoted only where it must be."""
    if is_bare(name):
        return name
    if "\0" in name or (dialect == "spark" and "${" in name):
        raise Refusal(f"The name “{name}” cannot be written safely in SQL. Rename the column.")
    mark = "`" if dialect == "spark" else '"'
    return mark + name.replace(mark, mark * 2) + mark


def text(value: str) -> str:
    pieces = _UNSAFE.split(value)
    parts = [f"CHR({ord(piece)})" if place % 2 else f"'{piece}'" for place, piece in enumerate(pieces) if piece]
    return "''" if not parts else parts[0] if len(parts) == 1 else f"({' || '.join(parts)})"


def double(value: float) -> str:
    """The exponent makes it a double. Without one it is a decimal, whose products round or overflow."""
    digits, _, exponent = repr(float(value) + 0.0).partition("e")
    literal = f"{digits.removesuffix('.0')}E{int(exponent or 0)}"
    return f"({literal})" if value < 0 else literal  # After a minus, a bare one would start a comment.
