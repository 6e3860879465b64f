"""An input: a table that is clustered, joined or checked, with how it is read."""

from pathlib import Path, PurePath
from typing import Any

from msgspec import structs

from stepmeans.core.errors import InvalidSetting
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.settings.forms import each, read_path
from stepmeans.data.settings.setting import Columns, Form, read_settings, settings_of, values_of
from stepmeans.data.table import Table
from stepmeans.data.value import Value

_BETWEEN = "::"
"""No file on Windows has this in its name."""


class Input(Value, frozen=True, omit_defaults=True):
    """A Recipe holds only the name, the path and the user's own choices. The rest is known once it has been read."""

    name: str
    path: str | None = None
    """None for pasted cells and for a DataFrame."""
    choices: ImportChoices = ImportChoices()
    sha256: str = ""
    rows: int = 0
    pasted: str | None = None

    @classmethod
    def at(cls, path: Path, choices: ImportChoices | None = None) -> "Input":
        return cls(path.name, str(path.absolute()), choices or ImportChoices())

    @classmethod
    def of(cls, table: Table) -> "Input":
        path = str(table.path) if table.path else None
        return cls(table.name, path, table.choices, table.sha256, table.data_row_count, table.pasted)

    @classmethod
    def typed(cls, given: Any) -> "Input":
        """Return the input for a path, which import options can follow: stress.xlsx::sheet=Results::keep-totals."""
        if isinstance(given, Input):
            return given
        path, *options = str(given).split(_BETWEEN)
        forms = {setting.keyword: setting.form for setting in settings_of(ImportChoices)}
        values: dict[str, Any] = {}
        for name, _, value in (option.partition("=") for option in options):
            if (form := forms.get(keyword := name.replace("-", "_"))) is None:
                raise InvalidSetting(f"“{name}” is not a way to read a file. Write it as {path}::sheet=NAME.")
            values[keyword] = [*values.get(keyword, ()), value] if form.repeatable else value if form.metavar else True
        return cls.at(read_path(path), structs.replace(ImportChoices(), **read_settings(ImportChoices, values)))

    @property
    def text(self) -> str:
        """What `typed` reads."""
        options = [self.path or self.name]
        for setting, value in values_of(self.choices):
            words, name = setting.arguments(value), setting.option.lstrip("-")
            options += [name] if len(words) == 1 else [f"{name}={word}" for word in words[1::2]]
        return _BETWEEN.join(options)

    @property
    def stem(self) -> str:
        return PurePath(self.name.removesuffix(".gz")).stem


class InputFiles(Form):
    metavar = "FILE"
    repeatable = True

    def read(self, given: Any, table: Columns | None) -> tuple[Input, ...]:
        return tuple(dict.fromkeys(map(Input.typed, each(given))))

    def texts(self, value: tuple[Input, ...]) -> list[str]:
        return [file.text for file in value]

    def describe(self, value: tuple[Input, ...]) -> str:
        return ", ".join(file.name for file in value)
