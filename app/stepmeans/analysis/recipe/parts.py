"""The small values that a Recipe holds, each with the form in which it is typed."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

from stepmeans.core.errors import InvalidSetting, UnknownColumn
from stepmeans.data.settings.forms import ColumnName, ColumnNames, Word, each, exact, read_float
from stepmeans.data.settings.setting import Columns, Form
from stepmeans.data.value import Value

MAX_K = 10_000
MAX_LEVELS = 100
MAX_MULTIPLIER = 1e15

StartKind = Literal["k-means++", "random-rows", "random-grouping", "centroids", "grouping"]
RANDOM_STARTS = {"k-means++": "k-means++", "random-rows": "Random rows", "random-grouping": "Random grouping"}


def pairs(given: Any, example: str, table: Columns | None = None) -> list[tuple[Any, Any]]:
    """Return the items of a mapping, or of texts such as NAME=VALUE. A column's name may hold an = itself."""
    found = []
    for item in given.items() if isinstance(given, Mapping) else each(given):
        if isinstance(item, tuple | list) and len(item) == 2:
            found.append(tuple(item))
            continue
        text = str(item)
        splits = [(text[:at].strip(), text[at + 1 :].strip()) for at, mark in enumerate(text) if mark == "="]
        if not splits or not splits[0][0]:
            raise InvalidSetting(f"“{text}” is not of the form {example}.")
        found.append(next((split for split in splits if table and table.has(split[0])), splits[0]))
    return found


def quotient(text: str, table: Columns | None) -> tuple[str, str]:
    """Return the two names of A/B. A name can hold a slash itself, as "km/h" does, so each slash is tried."""
    splits = [(text[:at].strip(), text[at + 1 :].strip()) for at, mark in enumerate(text) if mark == "/"]
    if not splits:
        raise InvalidSetting(f"“{text}” is not of the form A/B, such as claims/exposure.")
    for above, below in splits:
        with suppress(UnknownColumn):
            if table:
                return table.name_of(above), table.name_of(below)
    return splits[-1]


class Limit(Value, frozen=True):
    """A cap or a floor: a value in the data's units, or a percentile from 0 to 100."""

    value: float
    percentile: bool = False


class LimitForm(Form):
    metavar = "V"

    def read(self, given: Any, table: Columns | None) -> Limit:
        if isinstance(given, Limit):
            return given
        text = str(given).strip()
        return Limit(read_float(text.removesuffix("%")), text.endswith("%"))

    def problem(self, value: Limit) -> str:
        usable = 0 <= value.value <= 100 if value.percentile else math.isfinite(value.value)
        return "" if usable else "must be a number, or a percentile from 0% to 100%"

    def texts(self, value: Limit) -> list[str]:
        return [exact(value.value) + ("%" if value.percentile else "")]


class MultiplierForm(Form):
    metavar = "W"

    def read(self, given: Any, table: Columns | None) -> float:
        return read_float(given)

    def problem(self, value: float) -> str:
        if value < 0:
            return f"is negative. Distances square it, so it would act as {-value:g}. Use zero or more"
        return "" if value <= MAX_MULTIPLIER else f"must be a number from 0 to {MAX_MULTIPLIER:g}"

    def texts(self, value: float) -> list[str]:
        return [exact(value)]


class Measure(Value, frozen=True):
    """A figure per cluster: a column's mean by row weight or, with a denominator, a ratio of sums."""

    column: str
    denominator: str | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,) if self.denominator is None else (self.column, self.denominator)

    @property
    def label(self) -> str:
        return " / ".join(self.columns)


class MeasureForm(Form):
    metavar = "A[/B]"
    names_columns = True

    def read(self, given: Any, table: Columns | None) -> Any:
        if not isinstance(given, Measure):
            text = str(given)
            given = (
                Measure(*quotient(text, table)) if "/" in text and not (table and table.has(text)) else Measure(text)
            )
        return Measure(*map(table.name_of, given.columns)) if table else given

    def texts(self, value: Any) -> list[str]:
        return ["/".join(value.columns)]

    def describe(self, value: Any) -> str:
        return str(value.label)


class MeasuresForm(Form):
    metavar = "A/B"
    repeatable = names_columns = True

    def read(self, given: Any, table: Columns | None) -> tuple[Measure, ...]:
        return tuple(MeasureForm().read(item, table) for item in each(given))

    def texts(self, value: tuple[Measure, ...]) -> list[str]:
        return ["/".join(measure.columns) for measure in value]


class ClusterNamesForm(Form):
    metavar = "N=TEXT"
    repeatable = True

    def read(self, given: Any, table: Columns | None) -> tuple[str, ...]:
        is_list = isinstance(given, tuple | list) and len(given) > 1 and all(isinstance(name, str) for name in given)
        if is_list and not any(name.partition("=")[0].strip().isdecimal() for name in given if "=" in name):
            return tuple(given)
        names = {}
        for cluster, name in pairs(given, "N=TEXT, such as 1=Urban"):
            if not str(cluster).isdecimal() or not 1 <= int(cluster) <= MAX_K:
                raise InvalidSetting(f"“{cluster}” is not a cluster's number. Write it as 1=Urban.")
            names[int(cluster)] = str(name)
        return tuple(names.get(cluster, "") for cluster in range(1, max(names, default=0) + 1))

    def texts(self, value: tuple[str, ...]) -> list[str]:
        return [f"{cluster}={name}" for cluster, name in enumerate(value, 1) if name]


class Start(Value, frozen=True):
    kind: StartKind = "k-means++"
    centroids: dict[str, tuple[float, ...]] = {}
    """For `centroids`: by coordinate name, k values in the data's units."""
    column: str | None = None
    """For `grouping`."""

    @property
    def is_given(self) -> bool:
        return self.kind in ("centroids", "grouping")


class RandomStartForm(Form):
    metavar = "KIND"

    def read(self, given: Any, table: Columns | None) -> Start:
        return given if isinstance(given, Start) else Start(Word.titled(RANDOM_STARTS).read(given, table))

    def texts(self, value: Start) -> list[str]:
        return [] if value.is_given else [value.kind]

    def describe(self, value: Start) -> str:
        given = {"centroids": "Given centroids", "grouping": f"Given grouping: {value.column}"}
        return (RANDOM_STARTS | given)[value.kind]


class GroupingForm(Form):
    metavar = "COLUMN"
    names_columns = True

    def read(self, given: Any, table: Columns | None) -> Start:
        start = given if isinstance(given, Start) else Start("grouping", column=str(given))
        return start.but(column=table.name_of(start.column)) if table and start.column else start

    def texts(self, value: Start) -> list[str]:
        return [value.column] if value.column else []

    def describe(self, value: Start) -> str:
        return ""


class CentroidsForm(Form):
    """The table is read only once the features are known, so this gives a start that still lacks its centroids."""

    metavar = "FILE"

    def read(self, given: Any, table: Columns | None) -> Start:
        return given if isinstance(given, Start) else Start("centroids")

    def texts(self, value: Start) -> list[str]:
        return []


def _means_none(given: Any, table: Columns | None) -> bool:
    return given in ("", "none", False) and not (table and table.has("none"))


class RoleForm(ColumnName):
    def read(self, given: Any, table: Columns | None) -> Any:
        return None if _means_none(given, table) else super().read(given, table)


class LocationForm(Form):
    metavar = "LONG,LAT"
    names_columns = True

    def read(self, given: Any, table: Columns | None) -> tuple[str, ...] | None:
        if _means_none(given, table):
            return None
        if len(set(names := ColumnNames().read(given, table))) != 2 or len(names) != 2:
            raise InvalidSetting("A location is two columns, such as long,lat.")
        return names

    def texts(self, value: tuple[str, str]) -> list[str]:
        return ColumnNames().texts(value)
