"""A Setting annotates a field of a Value, and says all that the interfaces need to know about it.

    restarts: Annotated[int, Setting("Restarts", "How many starts to try.", Whole(1, 10_000))] = 10

A field can carry several, where several options fill it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Protocol, get_type_hints

from msgspec import Struct, structs

from stepmeans.core.errors import InvalidSetting


class Columns(Protocol):
    """What a setting asks of a Table: which of its columns a typed name means."""

    def has(self, name: str) -> bool: ...

    def name_of(self, name: str) -> str: ...


class Form:
    """The values that a setting takes, and how they are typed, written and described."""

    metavar: str | None = "TEXT"
    """What stands for the value in the help. None for an option that takes no value."""
    repeatable = False
    names_columns = False
    """Whether reading one of its values again gives that value under another table's names."""

    def read(self, given: Any, table: Columns | None) -> Any:
        """Return the value for an option's text, or for a Python value."""
        return str(given)

    def problem(self, value: Any) -> str:
        """Return what the value must be if it is not, such as "must be from 1 to 10"."""
        return ""

    def texts(self, value: Any) -> list[str]:
        """Return what follows the option, each time that it is given, for `read` to arrive at this value."""
        return [str(value)]

    def describe(self, value: Any) -> str:
        return "; ".join(self.texts(value))


@dataclass(frozen=True)
class Setting:
    title: str
    help: str
    form: Form
    option: str = ""
    """By default the field's name, with hyphens."""
    changes_fit: bool = True
    """False where the setting only describes or uses the clusters."""
    panel: str = ""
    """The heading that it has in the help, where that is not the usual one of its Value."""
    field: str = ""
    default: Any = None

    @property
    def keyword(self) -> str:
        return self.option.lstrip("-").replace("-", "_")

    @property
    def keywords(self) -> tuple[str, ...]:
        """The option's name and, for one that is repeatable, its plural too."""
        return (self.keyword, plural(self.keyword)) if self.form.repeatable else (self.keyword,)

    def read(self, given: Any, table: Columns | None = None, owner: str = "") -> Any:
        try:
            value = self.form.read(given, table)
        except InvalidSetting as error:
            raise InvalidSetting(f"{self.option}: {error}") from None
        self.check(value, owner)
        return value

    def check(self, value: Any, owner: str = "") -> None:
        if value is not None and (problem := self.form.problem(value)):
            raise InvalidSetting(f"{self.title}{f' of “{owner}”' if owner else ''} {problem}.")

    def arguments(self, value: Any) -> list[str]:
        """Return the words of a command that give this value."""
        if value in (None, self.default):
            return []
        if self.form.metavar is None:
            return [self.option]
        return [word for text in self.form.texts(value) for word in (self.option, text)]

    def describe(self, value: Any) -> str:
        return "" if value is None else self.form.describe(value)


def plural(word: str) -> str:
    return word if word.endswith("s") else f"{word[:-1]}ies" if word.endswith("y") else f"{word}s"


@cache
def settings_of(owner: Any) -> tuple[Setting, ...]:
    """Return the settings that a Value declares, each with its field and default filled in."""
    hints = get_type_hints(owner, include_extras=True)
    return tuple(
        replace(
            setting,
            field=field.name,
            option=setting.option or f"--{field.name.replace('_', '-')}",
            default=field.default,
        )
        for field in structs.fields(owner)
        for setting in getattr(hints[field.name], "__metadata__", ())
        if isinstance(setting, Setting)
    )


def values_of(value: Struct) -> Iterator[tuple[Setting, Any]]:
    return ((setting, getattr(value, setting.field)) for setting in settings_of(type(value)))


def check_settings(value: Struct, owner: str = "") -> None:
    for setting, held in values_of(value):
        setting.check(held, owner)


def arguments_of(value: Struct) -> list[str]:
    """Return the options that spell out every setting that differs from its default."""
    return [word for setting, held in values_of(value) for word in setting.arguments(held)]


def read_settings(owner: type[Struct], given: Mapping[str, Any], table: Columns | None = None) -> dict[str, Any]:
    """Return, by field, the values of the owner's settings among these keywords. None stands for not given."""
    values: dict[str, Any] = {}
    for setting in settings_of(owner):
        if given.get(setting.keyword) is not None:
            value = setting.read(given[setting.keyword], table)
            values[setting.field] = values.get(setting.field, ()) + value if setting.form.repeatable else value
    return values
