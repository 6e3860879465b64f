"""Which columns start as features, and why the others do not."""

from collections.abc import Iterable
from enum import StrEnum
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import structs

from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.core.errors import Refusal
from stepmeans.data.status import RowCode
from stepmeans.data.table import Table
from stepmeans.data.tariff.derived import Credible, DerivedRatio
from stepmeans.data.tariff.grouping import GROUP_ROWS, source_of
from stepmeans.data.tariff.roles import CREDIBLE, Roles, guess_roles, outcome_columns
from stepmeans.data.words import quoted


class Unsuited(StrEnum):
    """Why a column of true amounts starts off. Unlike a code, it is still profiled and totaled."""

    MOSTLY_BLANK = "too often blank: with it, most rows would be left out"
    OUTCOME = "outcome: it judges the clusters"
    BY_CLAIMS = "groups start from their credible experience alone"


_GROUPED = Unsuited.OUTCOME, Unsuited.BY_CLAIMS
_sparse: WeakKeyDictionary[Table, list[str]] = WeakKeyDictionary()


def default_recipe(table: Table) -> Recipe:
    recipe = Recipe(k=default_k(table), **structs.asdict(guess_roles(table, Roles())))
    return recipe.but(features=default_features(table, recipe, feature_names(table, recipe)))


def default_k(table: Table) -> int:
    return 4 if table.row_count >= 20 else min(2, table.row_count)


def feature_names(table: Table, recipe: Recipe) -> list[str]:
    """Return the columns, and then the derived features that the roles offer."""
    offered = [name for name in recipe.roles.derived if not table.has(name)]
    return [*table.names, *offered]


def default_features(table: Table, recipe: Recipe, names: Iterable[str]) -> tuple[Feature, ...]:
    """Return these columns as features, with those of numbers switched on unless there is a reason against it."""
    on = set(table.numeric_names) - reasons_off(table, recipe).keys() - _derived(table)
    on -= {recipe.row_weight, recipe.key, recipe.start.column}
    on = {credible} if (credible := _credible_default(recipe)) else on
    return tuple(Feature(name, name in on) for name in names)


def reasons_off(table: Table, recipe: Recipe) -> dict[str, StrEnum]:
    """Return, by column of numbers, why it does not start as a feature."""
    reasons: dict[str, StrEnum] = {column.name: column.set_aside for column in table.columns if column.set_aside}
    reasons |= dict.fromkeys(sparse_columns(table), Unsuited.MOSTLY_BLANK)
    if recipe.model_points:  # Their totals matter, the outcomes' most of all.
        return reasons
    outcomes = dict.fromkeys(filter(table.has, outcome_columns(source_of(table), recipe.roles)), Unsuited.OUTCOME)
    others = [name for name in table.numeric_names if name not in {*reasons, *outcomes, *_derived(table)}]
    if _credible_default(recipe):
        return dict.fromkeys(others, Unsuited.BY_CLAIMS) | reasons | outcomes
    return reasons | outcomes if others else reasons


def _credible_default(recipe: Recipe) -> str | None:
    return next((name for name in CREDIBLE if name in recipe.roles.derived), None) if recipe.by else None


def _derived(table: Table) -> set[str]:
    kinds = DerivedRatio, Credible
    return {name for done in table.history if isinstance(done.step, kinds) for name in done.added}


def sparse_columns(table: Table) -> list[str]:
    """Return the fewest of the emptiest columns of numbers without which at least half of the rows are complete."""
    if table not in _sparse:
        in_use = table.status.has([RowCode.IN_USE])
        columns = {c.name: c.numbers for c in table.columns if c.numbers is not None and not c.set_aside}
        gaps = {name: np.count_nonzero(np.isnan(numbers) & in_use) for name, numbers in columns.items()}
        fullest, incomplete, sparse = sorted(columns, key=gaps.__getitem__), ~in_use, []
        for name in filter(gaps.__getitem__, fullest):
            with_it = incomplete | np.isnan(columns[name])
            if 2 * np.count_nonzero(~with_it) < in_use.sum() and name != fullest[0]:
                sparse.append(name)
            else:
                incomplete = with_it
        _sparse[table] = sparse
    return _sparse[table]


def is_category(table: Table, feature: Feature) -> bool:
    return feature.category or table.column(feature.name).kind in ("text", "date")


def set_aside_notes(table: Table, recipe: Recipe) -> list[str]:
    features = [feature.name for feature in recipe.enabled]
    used = {*features, recipe.row_weight, recipe.start.column, recipe.by, GROUP_ROWS}
    unused = {name: reason for name, reason in reasons_off(table, recipe).items() if name not in used}
    notes = [f"“{name}” is not a feature ({reason})." for name, reason in unused.items() if reason not in _GROUPED]
    if judges := [name for name, reason in unused.items() if reason is Unsuited.OUTCOME]:
        notes.append(f"Outcomes judge the clusters and are not features: {quoted(judges)}.")
    if not recipe.model_points and (inside := [name for name in recipe.roles.outcomes.values() if name in features]):
        notes.append(f"Outcomes among the features cannot judge the clusters: {quoted(inside)}.")
    return notes


def require_features(table: Table, recipe: Recipe, remedy: str) -> None:
    """Say why the defaults found nothing to cluster on."""
    if recipe.enabled:
        return
    aside = [f"“{name}” ({reason})" for name, reason in reasons_off(table, recipe).items()]
    detail = f" Set aside: {', '.join(aside[:5])}." if aside else ""
    raise Refusal(
        f"{table.name} has no numeric column to cluster on.{detail} "
        f"To check the separator and the decimal mark, or to cluster on other columns, use {remedy}."
    )
