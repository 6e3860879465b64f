"""Putting pieces of SQL together, so that the whole is neither too long nor too deeply nested."""

from collections.abc import Sequence
from typing import NamedTuple

from stepmeans.core.errors import TooLarge
from stepmeans.core.runtime.progress import Progress
from stepmeans.files.export.sql.dialects import DIALECTS
from stepmeans.files.export.sql.templates import template

MOST_CHARACTERS = 10_000_000
MOST_STAGES = 40
_LONGEST_REPEATED = 120
_MOST_IN_A_ROW = 50
"""Engines limit the arguments of a function, and the depth that a long sum has for them."""


class Sql(NamedTuple):
    text: str
    depth: int = 0
    """Of its nesting. A CASE counts as three levels, and all else as one."""
    stage: int = 0
    """The last stage whose names it uses."""
    is_text: bool = False
    is_wide: bool = False
    """Whether it may be near an end of the range of a double."""


NULL = Sql("NULL")


class NeedsNames(Exception):
    """The SQL would be too long or too deep with every value written out."""


class Writer:
    def __init__(self, dialect: str, columns: Sequence[str], progress: Progress, room: int | None = None) -> None:
        """With `room`, nothing is named, and the SQL may take so many characters."""
        self.dialect_name, self.dialect = dialect, DIALECTS[dialect]
        self.progress, self.room = progress, room
        self._stages: list[list[str]] = []
        self._names: dict[str, Sql] = {}
        self._prefix = "sm_"
        while any(name.lower().startswith(self._prefix) for name in columns):  # Ours must not hide the table's.
            self._prefix += "_"

    def call(self, function: str, *arguments: Sql, is_text: bool = False) -> Sql:
        """Return a template, filled in. An argument that it repeats gets a name, or nesting would be exponential."""
        sql = template(function, self.dialect_name)
        depth, used = 3 if "CASE" in sql or "NULLIF" in sql else 1, []
        for place, argument in enumerate(arguments):
            uses = sql.count(f"{{{place}}}")
            is_long = uses > 1 and len(argument.text) > _LONGEST_REPEATED
            is_deep = argument.depth + depth > self.dialect.deepest - 3
            used.append(self.named(argument) if uses and (is_long or is_deep) else argument if uses else NULL)
        return self.filled(sql, *used, depth=depth)._replace(is_text=is_text)

    def filled(self, sql: str, *parts: Sql, depth: int = 1) -> Sql:
        """Return SQL that is the same in every dialect. Its parts get no names, so they may be conditions."""
        return self._checked(sql.format(*(part.text for part in parts)), parts, depth)

    def joined(self, separator: str, parts: Sequence[Sql]) -> Sql:
        return self._checked(separator.join(part.text for part in parts), parts, 0)

    def case(self, branches: Sequence[tuple[Sql | None, Sql]], gap: str = " ") -> Sql:
        """Return the result of the first condition that holds. The last may be None, which always does."""
        if branches[0][0] is None:
            return branches[0][1]
        lines = [f"WHEN {test.text} THEN {then.text}" if test else f"ELSE {then.text}" for test, then in branches]
        parts = [part for branch in branches for part in branch if part]
        return self._checked(gap.join(["CASE", *lines, "END"]), parts, 3)

    def total(self, terms: Sequence[Sql]) -> Sql:
        if len(terms) <= _MOST_IN_A_ROW:
            return self.joined(" + ", terms)
        return self.total([self.filled("({})", self.total(part)) for part in chunks(terms, _MOST_IN_A_ROW)])

    def least(self, values: Sequence[Sql]) -> Sql:
        if len(values) > _MOST_IN_A_ROW:
            return self.least([self.least(part) for part in chunks(values, _MOST_IN_A_ROW)])
        if len(values) == 1:
            return self.filled("({})", values[0])
        return self.filled(template("least", self.dialect_name), values[0], self.joined(",\n    ", values[1:]))

    def named(self, value: Sql) -> Sql:
        """Return what stands for the value wherever it is needed."""
        if self.room is not None or not value.depth:
            return value
        if value.text not in self._names:
            if value.stage == MOST_STAGES:
                raise TooLarge(
                    f"The formulas are nested too deeply for SQL: they take more than {MOST_STAGES} stages. "
                    "Simplify them, or work some out beforehand as columns of the data."
                )
            if value.stage == len(self._stages):
                self._stages.append([])
            naming, name, stage = self.dialect.naming, f"{self._prefix}{len(self._names) + 1}", value.stage + 1
            self._stages[value.stage].append(naming.value.format(sql=value.text, name=name))
            kind = "VARCHAR" if value.is_text else "DOUBLE"
            reference = naming.reference.format(stage=self._stage(stage), name=name, type=kind)
            self._names[value.text] = value._replace(text=reference, depth=0, stage=stage)
        return self._names[value.text]._replace(is_wide=value.is_wide)

    def finished(self, result: Sql) -> str:
        """Return the one expression that gives the names their values, and then the result."""
        if not self._stages:
            return result.text
        naming, count = self.dialect.naming, len(self._stages)
        stages = "".join(
            (naming.next_stage if before else naming.first_stage).format(
                values=",\n  ".join(values), stage=self._stage(before + 1), last=self._stage(before)
            )
            for before, values in enumerate(self._stages)
        )
        whole = naming.whole.format(stages=stages, result=result.text + naming.closing * count, last=self._stage(count))
        self.require_room(len(whole))
        return whole

    def require_room(self, characters: int) -> None:
        if self.room is not None and characters > self.room:
            raise NeedsNames
        if characters > MOST_CHARACTERS:
            raise TooLarge(
                f"The SQL would have more than {MOST_CHARACTERS:,} characters. Use fewer clusters or features, "
                "or label the rows with apply."
            )

    def _stage(self, number: int) -> str:
        return f"{self._prefix}stage_{number}"

    def _checked(self, text: str, parts: Sequence[Sql], depth: int) -> Sql:
        self.progress.check()
        self.require_room(len(text))
        depth += max((part.depth for part in parts), default=0)
        if self.room is not None and depth > self.dialect.deepest:
            raise NeedsNames
        return Sql(text, depth, max((part.stage for part in parts), default=0))


def chunks(parts: Sequence[Sql], size: int) -> list[Sequence[Sql]]:
    return [parts[start : start + size] for start in range(0, len(parts), size)]
