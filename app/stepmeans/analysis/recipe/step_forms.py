"""How data steps are typed as options and keywords."""

from dataclasses import dataclass
from typing import Any

from stepmeans.analysis.recipe.parts import pairs, quotient
from stepmeans.data.inputs import Input
from stepmeans.data.settings.forms import ColumnNames, each
from stepmeans.data.settings.setting import Columns, Form
from stepmeans.data.steps.formula import Formula
from stepmeans.data.steps.join import Join


@dataclass
class JoinsForm(Form):
    """KEY=FILE. A key of several columns is A,B, and one with another name in the file is HERE:THERE."""

    sums: bool
    metavar = "KEY=FILE"
    repeatable = True

    def read(self, given: Any, table: Columns | None) -> tuple[Join, ...]:
        return tuple(
            Join(Input.typed(file), self._keys(key, table), self.sums)
            for key, files in pairs(given, "KEY=FILE, such as policy_id=claims.csv", table)
            for file in each(files)
        )

    def texts(self, value: tuple[Join, ...]) -> list[str]:
        def keys(join: Join) -> str:
            return ColumnNames().texts(tuple(":".join(dict.fromkeys(pair)) for pair in join.keys))[0]

        return [f"{keys(join)}={join.file.text}" for join in value if join.sums == self.sums]

    def describe(self, value: tuple[Join, ...]) -> str:
        return "; ".join(join.title for join in value if join.sums == self.sums)

    @staticmethod
    def _keys(given: Any, table: Columns | None) -> tuple[tuple[str, str], ...]:
        names = (given,) if isinstance(given, str) and table and table.has(given) else ColumnNames().read(given, None)
        parts = ((name, "", "") if table and table.has(name) else name.partition(":") for name in names)
        return tuple((ours, theirs or ours) for ours, _, theirs in parts)


class FormulasForm(Form):
    metavar = "NAME=EXPR"
    repeatable = True

    def read(self, given: Any, table: Columns | None) -> tuple[Formula, ...]:
        return tuple(Formula(str(name), str(text)) for name, text in pairs(given, "NAME=EXPR, such as half=premium/2"))

    def texts(self, value: tuple[Formula, ...]) -> list[str]:
        return [f"{formula.name}={formula.text}" for formula in value]


class RatiosForm(Form):
    """A short way to write a formula, whose names need no brackets."""

    metavar = "NAME=A/B"
    repeatable = True

    def read(self, given: Any, table: Columns | None) -> tuple[Formula, ...]:
        ratios = pairs(given, "NAME=A/B, such as frequency=claims/exposure")
        return tuple(Formula.ratio(str(name), *quotient(str(text), table)) for name, text in ratios)

    def texts(self, value: tuple[Formula, ...]) -> list[str]:
        return []
