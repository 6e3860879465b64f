"""From data and settings as a caller gives them to the Sources and the Recipe that they mean."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from msgspec import structs

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.recipe.carrying import Names, following_columns, without_lost_roles
from stepmeans.analysis.recipe.defaults import (
    Unsuited,
    default_features,
    default_k,
    feature_names,
    reasons_off,
    require_features,
)
from stepmeans.analysis.recipe.editing import edit, with_only
from stepmeans.analysis.recipe.parts import Start, pairs
from stepmeans.analysis.recipe.recipe import GROUPS, ROLES, STEPS, Feature, ModelPointSettings, Recipe
from stepmeans.core.errors import InvalidSetting, Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.formulas.parsing import written_name
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.inputs import Input
from stepmeans.data.names import folded
from stepmeans.data.settings.forms import ColumnNames, each, read_path
from stepmeans.data.settings.setting import read_settings, settings_of
from stepmeans.data.steps.formula import Formula
from stepmeans.data.table import Table
from stepmeans.data.tariff.roles import LOCATION, Roles, guess_roles
from stepmeans.data.words import count
from stepmeans.files.export.centroids import read_centroids
from stepmeans.files.project.project import read_project
from stepmeans.files.project.rereading import read_like
from stepmeans.files.project.reusing import reused_recipe
from stepmeans.files.project.sources import Sources
from stepmeans.files.read.tables import read_table

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "pd.DataFrame | str | os.PathLike[str]"
Given: TypeAlias = Mapping[str, Any]
"""Settings by the names of their options, as text or as Python values."""


@dataclass(frozen=True, eq=False)
class Study:
    sources: Sources
    recipe: Recipe
    notes: list[str]


def fit_recipe(sources: Sources, recipe: Recipe, progress: Progress = QUIET, previous: Fit | None = None) -> Fit:
    """Return the Fit after the Recipe's data steps. `previous` only saves time."""
    return make_fit(sources.after(recipe.steps, progress), recipe, progress, previous.prepared if previous else None)


def with_steps(
    sources: Sources, recipe: Recipe, progress: Progress = QUIET, switch_on: bool = True, **changes: Any
) -> Recipe:
    """Return the Recipe with other data steps, once they have run. Its settings follow the columns that come and go."""
    changed = edit(recipe, **changes)
    taken = [*sources.after(changed.joins, progress).names, *(formula.name for formula in changed.formulas)]
    for name in (formula.name for formula in changed.formulas if formula not in recipe.formulas):
        if list(map(folded, taken)).count(folded(name)) > 1 or not name.strip():
            raise Refusal(f"There already is a column “{name}”. Give the new one another name.")
    starts_over = switch_on and _starts_over(sources, recipe, changed, progress)
    rows = sources.after(changed.row_steps, progress)
    changed = without_lost_roles(changed, rows)
    if switch_on and changed.row_steps != recipe.row_steps:  # The claims often come with a join.
        was = sources.after(recipe.row_steps, progress)
        guessed = structs.asdict(guess_roles(rows, changed.roles))
        found = {role: name for role, name in guessed.items() if name and not all(map(was.has, each(name)))}
        changed = edit(changed, **(guessed if "exposure" in found else found))
        starts_over |= "exposure" in found and _has_default_features(was, recipe)
    changed = following_columns(changed, sources.after(changed.steps, progress), switch_on)
    if starts_over:
        table = sources.after(changed.steps, progress)
        usual = default_features(table, changed, (feature.name for feature in changed.features))
        changed = changed.but(
            features=tuple(f.but(enabled=u.enabled) for f, u in zip(changed.features, usual, strict=True))
        )
    sources.after(changed.steps, progress)
    return changed


def _starts_over(sources: Sources, before: Recipe, after: Recipe, progress: Progress) -> bool:
    """Features that nobody chose follow the roles and the purpose. Those of rows never carry over to groups."""
    if before.by != after.by:
        return True
    differs = (before.roles, bool(before.model_points)) != (after.roles, bool(after.model_points))
    return differs and _has_default_features(sources.after(before.steps, progress), before)


def _has_default_features(table: Table, recipe: Recipe) -> bool:
    usual = default_features(table, recipe, feature_names(table, recipe))
    return {feature.name for feature in usual if feature.enabled} == {feature.name for feature in recipe.enabled}


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def read_data(
    data: Any, choices: ImportChoices, fitted: Input | None, needed: Mapping[str, str], progress: Progress
) -> Table:
    """Return a file or a DataFrame as a Table. It is read as the `fitted` table was, which had the `needed` columns."""
    if is_path(data):
        path = read_path(data)
        return read_like(path, fitted, needed, choices, progress) if fitted else read_table(path, choices, progress)
    if not hasattr(data, "columns") or not hasattr(data, "iloc"):
        raise InvalidSetting(f"The data must be a pandas DataFrame or a path, not of the type {type(data).__name__}.")
    from stepmeans.files.read.frames import read_frame

    if fitted:
        choices = choices.but(missing=tuple(dict.fromkeys(fitted.choices.missing + choices.missing)))
    return read_frame(data, choices, progress)


def with_frames_held(given: Given, sources: Sources, progress: Progress) -> dict[str, Any]:
    """Return the settings with an input in place of each DataFrame that is joined, checked or handed back."""

    def held(value: Any, name: str) -> Any:
        if hasattr(value, "iloc"):
            return sources.hold(
                replace(read_data(value, ImportChoices(), None, {}, progress), name=value.attrs.get("name", name))
            )
        if isinstance(value, Mapping):
            return {key: held(item, name) for key, item in value.items()}
        return type(value)(held(item, name) for item in value) if isinstance(value, list | tuple) else value

    names = {"join": "joined", "join_sum": "joined", "check": "checked", "rows_from": "rows"}
    return {keyword: held(value, names[keyword]) if keyword in names else value for keyword, value in given.items()}


def open_study(data: Data, given: dict[str, Any], progress: Progress, points: bool = False) -> Study:
    """Return what the settings mean for this data. They overrule those of a `recipe`."""
    project = read_project(read_path(given["recipe"])) if "recipe" in given else None
    needed = project.analysis.fit.sources if project and project.analysis.fit else {}
    choices = ImportChoices(**read_settings(ImportChoices, given))
    sources = Sources(read_data(data, choices, project.data if project else None, needed, progress))
    sources.protected |= {read_path(given[name]) for name in ("recipe", "centroids") if is_path(given.get(name))}
    given |= with_frames_held(given, sources, progress)
    step_keywords = {setting.keyword for setting in settings_of(Recipe) if setting.panel == STEPS}
    steps = read_settings(Recipe, {name: given[name] for name in step_keywords & given.keys()}, sources.table)
    if project:
        files = (project.data, *project.analysis.recipe.files)
        sources.protected |= {Path(file.path) for file in files if file.path}
        saved, notes = reused_recipe(project, sources, progress, steps.get("joins"))
    else:
        saved, notes = Recipe(k=default_k(sources.table)), []
    if "formulas" in steps:
        steps["formulas"] = _merged(saved.formulas, steps["formulas"])
    recipe = with_steps(sources, saved, progress, switch_on=False, **steps)
    others = {name: value for name, value in given.items() if name not in step_keywords}
    recipe = _with_tariff(sources, recipe, others, is_new=not project, points=points, progress=progress)
    recipe = _with_settings(recipe, sources.after(recipe.steps, progress), others, points, progress)
    if "name" not in given and recipe.essentials() != saved.essentials():
        recipe = recipe.but(cluster_names=())  # Under other settings, a number may be another cluster's.
    return Study(sources, recipe, notes)


def _merged(saved: tuple[Formula, ...], given: tuple[Formula, ...]) -> tuple[Formula, ...]:
    """A formula replaces a saved one of its name. Ratios are listed first, but one of a computed column must wait."""
    names = [written_name(formula.name) for formula in given]
    waiting = [f for at, f in enumerate(given) if any(part in names[at + 1 :] for part in f.text.split(" / "))]
    replaced = {formula.name: formula for formula in given if formula.name in {old.name for old in saved}}
    new = [formula for formula in sorted(given, key=waiting.__contains__) if formula.name not in replaced]
    return *(replaced.get(old.name, old) for old in saved), *new


def _with_tariff(
    sources: Sources, recipe: Recipe, given: Given, is_new: bool, points: bool, progress: Progress
) -> Recipe:
    """Return the Recipe with its roles and groups, and with the default features for those where it has none yet."""
    if {"holdout", "holdout_where"} <= given.keys():
        raise InvalidSetting("Give only one of --holdout and --holdout-where.")
    rows = sources.after(recipe.row_steps, progress)
    keywords = {s.keyword for s in settings_of(Recipe) if s.panel in (ROLES, GROUPS)}
    keywords |= {"holdout", "holdout_where", "seed", "key"}
    keywords |= {"weight"} if rows.has(str(given.get("weight"))) else set()
    changes = read_settings(Recipe, {name: given[name] for name in keywords & given.keys()}, rows)
    if is_new:
        roles = edit(recipe, **changes).roles
        guessed = guess_roles(rows, roles)
        # A location changes how groups borrow, so it is not added to roles that were spelled out.
        is_wanted = roles == Roles() or changes.get("connected") or LOCATION in str(given.get("features"))
        changes = structs.asdict(guessed if is_wanted else guessed.but(location=roles.location)) | changes
    if points:
        changes["model_points"] = recipe.model_points or ModelPointSettings()
    changed = edit(recipe, **changes)
    if "min_share" in changes and not changed.connected:
        raise InvalidSetting("--min-share is for connected territories. Add --connected.")
    is_fresh = is_new or changed.by != recipe.by
    changed = changed.but(features=()) if is_fresh else changed
    return following_columns(changed, sources.after(changed.steps, progress), switch_on=is_fresh)


def _with_settings(recipe: Recipe, table: Table, given: Given, points: bool, progress: Progress) -> Recipe:
    if len(given.keys() & {"start", "centroids", "assignment"}) > 1:
        raise InvalidSetting("Give only one of --start, --centroids and --assignment: a run has one start.")
    if "restart" in given and given.keys() & {"centroids", "assignment"}:
        raise InvalidSetting("A given start has no restarts to choose from. Leave out --restart.")
    names, done = Names(table, recipe), {s.keyword for s in settings_of(Recipe) if s.panel in (ROLES, GROUPS)}
    changes = read_settings(Recipe, {n: v for n, v in given.items() if n not in {"centroids", "key", *done}}, names)
    if named := changes.pop("cluster_names", ()):
        kept = recipe.cluster_names if changes.get("k", recipe.k) == recipe.k else ()
        changes["cluster_names"] = tuple(new or old for new, old in zip_longest(named, kept, fillvalue=""))
    if points:
        settings = (recipe.model_points or ModelPointSettings()).but(**read_settings(ModelPointSettings, given, table))
        if "totals" in given and not settings.calibrate:
            raise InvalidSetting("Plain counts reproduce no chosen totals. Drop --totals, or use --factors calibrated.")
        changes["model_points"] = settings
    recipe = _with_features(edit(recipe, **changes), table, given)
    if "centroids" in given:
        source = given["centroids"]
        if isinstance(source, Mapping):
            import pandas as pd

            source = pd.DataFrame(source)
        choices = ImportChoices(keep_totals=True)
        source = read_path(source) if is_path(source) else read_data(source, choices, None, {}, progress)
        start = Start("centroids", read_centroids(source, table, recipe))
        recipe = edit(recipe, start=start, cluster_names=recipe.cluster_names)
        if changes.get("k", recipe.k) != recipe.k:
            raise Refusal(f"-k is {changes['k']}, but {source.name} holds {count(recipe.k, 'centroid')}. Leave -k out.")
    if len(named) > recipe.k and not recipe.start.column:
        raise InvalidSetting(f"--name {len(named)} is not a cluster's number: k is {recipe.k}.")
    return recipe


def _with_features(recipe: Recipe, table: Table, given: Given) -> Recipe:
    is_chosen = "features" in given
    names = Names(table, recipe)
    if is_chosen:
        recipe = with_only(recipe, ColumnNames().read(given["features"], names))
    reasons = reasons_off(table, recipe)
    for setting in sorted(settings_of(Feature), key=lambda setting: setting.field != "category"):
        wanted = given.get(setting.keyword, ())
        is_switch = setting.form.metavar is None and not isinstance(wanted, Mapping)
        example = f"NAME=VALUE, which {setting.option} needs"
        for typed, value in [(name, True) for name in each(wanted)] if is_switch else pairs(wanted, example, names):
            name = names.name_of(str(typed))
            # A setting for a column that is off only by default shows that it is wanted.
            is_wanted = not is_chosen and (
                setting.field == "category" or isinstance(reasons.get(name), Unsuited) or name in recipe.roles.derived
            )
            if not (is_wanted or recipe.feature(name).enabled):
                raise InvalidSetting(f"{setting.option} names “{name}”, which is not a feature. Add it to --features.")
            recipe = recipe.with_feature(name, enabled=True, **{setting.field: setting.read(value, table, name)})
    if not is_chosen:
        require_features(table, recipe, "--separator, --decimal or --features")
    return recipe
