"""The forms that settings of any kind share: switches, numbers, words, texts and the names of columns."""

import csv
import io
import math
import operator
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stepmeans.core.errors import InvalidSetting
from stepmeans.data.settings.setting import Columns, Form
from stepmeans.data.words import number, percent


def read_float(given: Any) -> float:
    try:
        return float(given) + 0.0
    except (TypeError, ValueError):
        raise InvalidSetting(f"“{given}” is not a number. Write it with a decimal point, such as 1.5.") from None


def read_path(given: Any) -> Path:
    """A ~ stands for the home folder, since no shell has seen a path from Python, or the one in KEY=FILE."""
    if not isinstance(given, str | os.PathLike):
        raise InvalidSetting(f"The path of a file is needed, not a value of the type {type(given).__name__}.")
    return Path(os.path.expanduser(given))  # noqa: PTH111 (Path.expanduser raises on a name such as ~$book.xlsx)


def exact(value: float) -> str:
    """Return the shortest text that reads back as this very number."""
    return repr(float(value)).removesuffix(".0")


def each(given: Any) -> list[Any]:
    """Return the items of a repeatable setting, for which one item alone will do too."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


class Switch(Form):
    metavar = None

    def read(self, given: Any, table: Columns | None) -> bool:
        if given not in (True, False):
            raise InvalidSetting(f"“{given}” is neither True nor False.")
        return bool(given)

    def describe(self, value: bool) -> str:
        return "Yes" if value else "No"


@dataclass
class Whole(Form):
    least: int
    most: int | None = None
    offset: int = 0
    """Added to the stored number, which may count from 0 where users count from 1."""
    metavar: str | None = "N"

    def read(self, given: Any, table: Columns | None) -> int:
        with suppress(TypeError, ValueError):
            return (int(given) if isinstance(given, str) else operator.index(given)) - self.offset
        raise InvalidSetting(f"“{given}” is not a whole number.")

    def problem(self, value: int) -> str:
        if self.least <= (shown := value + self.offset) <= (math.inf if self.most is None else self.most):
            return ""
        span = f"{self.least:,} or more" if self.most is None else f"from {self.least:,} to {self.most:,}"
        return f"must be {span}, not {shown:,}"

    def texts(self, value: int) -> list[str]:
        return [str(value + self.offset)]


@dataclass
class Share(Form):
    """A part of a whole, from 0 to 1."""

    below_one: bool = False
    needs_sign: bool = False
    """Typed text must end in %, where a bare 0.5 could be half a percent or fifty."""
    metavar: str | None = "SHARE"

    def read(self, given: Any, table: Columns | None) -> float:
        if isinstance(given, str) and given.strip().endswith("%"):
            return read_float(given.strip()[:-1]) / 100
        if isinstance(given, str) and self.needs_sign:
            raise InvalidSetting(f"“{given}” is not a percentage. Write it with a decimal point and its sign: 0.5%")
        return read_float(given)

    def problem(self, value: float) -> str:
        if self.below_one:
            return "" if 0 <= value < 1 else "is a share of the rows: at least 0 and below 1"
        return "" if 0 <= value <= 1 else "must be from 0% to 100%"

    def texts(self, value: float) -> list[str]:
        return [f"{100 * value:.12g}%" if self.needs_sign else exact(value)]

    def describe(self, value: float) -> str:
        return f"{number(100 * value, 8)}%" if self.needs_sign else percent(value) if value else ""


@dataclass
class Word(Form):
    """One of a few words."""

    values: Mapping[str, Any]
    titles: Mapping[Any, str] = field(default_factory=dict)
    """By value, how the window and the report name it."""
    open_ended: bool = False
    """Any other text stands for itself."""
    metavar: str | None = "NAME"

    @classmethod
    def titled(cls, titles: Mapping[Any, str], metavar: str = "NAME") -> "Word":
        """Return the form whose words are the values themselves."""
        return cls({word: word for word in titles}, titles, metavar=metavar)

    def read(self, given: Any, table: Columns | None) -> Any:
        if isinstance(given, str) and given.lower() in self.values:
            return self.values[given.lower()]
        if self.open_ended or given in self.values.values():
            return given
        raise InvalidSetting(f"“{given}” is not one of its choices. Use {' or '.join(self.values)}.")

    def texts(self, value: Any) -> list[str]:
        return [next((word for word, meant in self.values.items() if meant == value), value)]

    def describe(self, value: Any) -> str:
        return self.titles.get(value) or self.texts(value)[0]


@dataclass
class Text(Form):
    metavar: str | None = "TEXT"


@dataclass
class FileName(Form):
    metavar: str | None = "FILE"
    repeatable: bool = False

    def read(self, given: Any, table: Columns | None) -> Any:
        return tuple(map(read_path, each(given))) if self.repeatable else read_path(given)


@dataclass
class Texts(Form):
    metavar: str | None = "TEXT"
    repeatable = True

    def read(self, given: Any, table: Columns | None) -> tuple[str, ...]:
        return tuple(map(str, each(given)))

    def texts(self, value: tuple[str, ...]) -> list[str]:
        return list(value)


@dataclass
class ColumnName(Form):
    numeric: bool = False
    """Whether the window offers only columns of numbers."""
    metavar: str | None = "COLUMN"
    names_columns = True

    def read(self, given: Any, table: Columns | None) -> str:
        return table.name_of(str(given)) if table else str(given)


@dataclass
class Amount(Form):
    metavar: str | None = "N"

    def read(self, given: Any, table: Columns | None) -> float:
        return read_float(given)

    def problem(self, value: float) -> str:
        return "" if 0 <= value < math.inf else "must be a number, 0 or more"

    def texts(self, value: float) -> list[str]:
        return [exact(value)]


@dataclass
class ColumnNames(Form):
    """Names that are separated by commas, and quoted as in a CSV file where they hold one."""

    metavar: str | None = "A,B"
    repeatable = names_columns = True

    def read(self, given: Any, table: Columns | None) -> tuple[str, ...]:
        names = [name for text in map(str, each(given)) for name in self._split(text, table)]
        return tuple(table.name_of(name) if table else name for name in names)

    def texts(self, value: tuple[str, ...]) -> list[str]:
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        return [line.getvalue()]

    def describe(self, value: tuple[str, ...]) -> str:
        return ", ".join(value)

    @staticmethod
    def _split(text: str, table: Columns | None) -> list[str]:
        if table and table.has(text):
            return [text]
        return [name for name in next(csv.reader(text.splitlines() or [""], skipinitialspace=True)) if name]
