"""Which settings each function takes. Its keywords, its docstring and its command's options all follow from this."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Any, TypeVar

import numpy as np

from stepmeans.analysis.recipe.recipe import GROUPS, Feature, ModelPointSettings, Recipe
from stepmeans.analysis.validation.choosing_k import check_range
from stepmeans.core.errors import InvalidSetting
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.names import similar_name
from stepmeans.data.settings.forms import ColumnName, ColumnNames, FileName, Switch, Text, Whole
from stepmeans.data.settings.setting import Columns, Form, Setting, settings_of
from stepmeans.data.value import Value
from stepmeans.library.outputs import Documents, LabelOutput, PointOutput

Function = TypeVar("Function", bound=Callable[..., Any])


class Questions(Value, frozen=True):
    """What to add to the summary of a fit."""

    steps: Annotated[bool, Setting("Steps", "Add every step.", Switch())] = False
    explain: Annotated[
        int | None, Setting("The row to explain", "Add the working for this data row, from 1.", Whole(1, metavar="ROW"))
    ] = None
    profile: Annotated[bool, Setting("Profile", "Add means, totals and each measure by cluster.", Switch())] = False
    cross_tab: Annotated[str | None, Setting("Cross-tab", "Count the clusters' rows by this.", ColumnName())] = None
    silhouette: Annotated[bool, Setting("Silhouette", "Add each cluster's mean silhouette.", Switch())] = False
    stability: Annotated[bool, Setting("Stability", "Add each cluster's bootstrap stability.", Switch())] = False


class _Span(Form):
    metavar = "LOW-HIGH"

    def read(self, given: Any, table: Columns | None) -> tuple[int, ...]:
        text = "-".join(map(str, given)) if isinstance(given, tuple) and len(given) == 2 else given
        if isinstance(text, range | list | np.ndarray):
            return tuple(sorted({Whole(1).read(k, None) for k in text[:10_000]}))
        if not (found := re.fullmatch(r"\s*(\d{1,9})\s*(?:(?:-|–|:|\.\.|to)\s*(\d{1,9})\s*)?", str(text))):
            raise InvalidSetting(f"{given} is not a range of k. Write it from low to high, such as 2-10.")
        low, high = int(found[1]), int(found[2] or found[1])
        check_range([low, high] if low <= high else [])
        return tuple(range(low, high + 1))

    def texts(self, value: tuple[int, ...]) -> list[str]:
        return [f"{value[0]}-{value[-1]}"]


class KRange(Value, frozen=True):
    ks: Annotated[tuple[int, ...], Setting("Range", "The values of k to score.", _Span(), "--range")] = (*range(2, 11),)
    step: Annotated[int, Setting("The step", "Score every Nth k.", Whole(1))] = 1
    quick: Annotated[bool, Setting("Quick", "Leave out the gap statistic and stability.", Switch())] = False
    out: Annotated[Any, Setting("Scores", "Write the scores, a row for each k.", FileName())] = None


def _per_feature(setting: Setting) -> Setting:
    """Return it as an option, which names the feature: NAME=VALUE, or NAME alone for a switch."""
    form = Text("NAME" if setting.form.metavar is None else f"NAME={setting.form.metavar}")
    form.repeatable = True
    return replace(setting, form=form, default=None)


def _under(panel: str, settings: Iterable[Setting], without: Iterable[str] = ()) -> list[Setting]:
    return [replace(s, panel=s.panel or panel) for s in settings if s.keyword not in without]


def _study(without: Iterable[str] = ()) -> list[Setting]:
    features = Setting(
        "Features", "The features, in order. By default, the numbers that are not codes.", ColumnNames(), "--features"
    )
    project = Setting("Recipe", "Take the settings from a saved project.", Text("PROJECT"), "--recipe")
    return [
        *_under("Features", [features, *map(_per_feature, settings_of(Feature))]),
        *_under("Clustering", [*settings_of(Recipe), project], without),
    ]


_READING = _under("Reading the table", settings_of(ImportChoices))
_LABELS, _DOCUMENTS = (_under("Output", settings_of(owner)) for owner in (LabelOutput, Documents))
_POINTS = [*_under("Output", settings_of(PointOutput)), *(s for s in _DOCUMENTS if s.field != "lookup_out")]
_JOINS, _KEY = ([setting for setting in _study() if setting.field == field] for field in ("joins", "key"))

SETTINGS: Mapping[str, list[Setting]] = {
    "fit": [*_study(), *_under("Reading the clusters", settings_of(Questions)), *_LABELS, *_DOCUMENTS, *_READING],
    "compress": [
        *_under("Model points", settings_of(ModelPointSettings)),
        *(setting for setting in _study() if setting.panel != GROUPS),
        *_POINTS,
        *_READING,
    ],
    "choose_k": [
        *_under("Scoring", settings_of(KRange)),
        *_study(without=("k", "centroids", "assignment", "restart", "name", "measure", "compare", "purpose", "author")),
        *_READING,
    ],
    "apply": [*_JOINS, *_KEY, *_LABELS, *_READING],
}
EXPORT_SETTINGS = {False: [*_KEY, *_LABELS, *_DOCUMENTS], True: [*_KEY, *_POINTS]}
"""By whether the result has model points."""


def by_option(function: str, given: Mapping[str, Any], settings: Iterable[Setting] = ()) -> dict[str, Any]:
    """Return the keywords that were given, each under its option's own name. Refuse any that the function lacks."""
    known = {keyword: setting for setting in settings or SETTINGS[function] for keyword in setting.keywords}
    found: dict[str, Any] = {}
    for keyword, value in given.items():
        if (setting := known.get(keyword)) is None:
            hint = f" Did you mean “{close}”?" if (close := similar_name(keyword, known)) else ""
            raise InvalidSetting(f"{function} has no setting “{keyword}”.{hint}")
        if value is None:
            continue
        if setting.keyword in found:
            raise InvalidSetting(f"Give only one of {' and '.join(setting.keywords)}: they are the same setting.")
        if getattr(value, "ndim", 0) == 1 and not (setting.form.repeatable or setting.field == "ks"):
            raise InvalidSetting(f"{keyword} takes no array. Put the values in a column of the data, and name that.")
        found[setting.keyword] = value
    return found


def help_of(setting: Setting) -> str:
    """Return its sentence of help, with its default where that is worth saying."""
    default = (
        [] if setting.default in (None, "", ()) or setting.form.metavar is None else setting.form.texts(setting.default)
    )
    usual = f" Default: {default[0]}." if default and setting.keyword not in ("k", "holdout") else ""
    return setting.help + usual + (" Repeatable." if setting.form.repeatable else "")


def documented(function: Function) -> Function:
    """Add the list of its settings to a function's docstring."""
    lines = (f"    {setting.keywords[-1]}: {help_of(setting)}" for setting in SETTINGS[function.__name__])
    function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", "Settings:", *lines])
    return function
