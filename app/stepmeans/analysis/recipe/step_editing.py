"""Adding, replacing and removing one data step, as the changes to a Recipe that `edit` takes."""

from typing import Any

from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.data.steps.changes import Changes
from stepmeans.data.steps.formula import Filter, Formula
from stepmeans.data.steps.join import Join
from stepmeans.data.steps.leaving_out import LeaveOut
from stepmeans.data.steps.step import Step
from stepmeans.data.tariff.grouping import Group
from stepmeans.data.tariff.holdout import HoldOut

_REMOVALS: dict[type, dict[str, Any]] = {
    LeaveOut: {"leave_out": ""},
    Filter: {"where": ""},
    Changes: {"changes": False},
    HoldOut: {"holdout": 0.0, "holdout_where": ""},
    Group: {"by": None},
}
_LISTS: dict[type, str] = {Join: "joins", Formula: "formulas"}


def putting(recipe: Recipe, step: Step, replaced: Step | None = None) -> dict[str, Any]:
    """Return the changes that add a join, a formula or the filter, or that put it in the place of another."""
    if isinstance(step, Filter):
        return {"where": step.text}
    held = getattr(recipe, field := _LISTS[type(step)])
    return {field: tuple(step if old == replaced else old for old in held) if replaced in held else (*held, step)}


def removing(recipe: Recipe, step: Step) -> dict[str, Any]:
    """Return the changes that remove a step. There are none for one that only follows from the roles and features."""
    if field := _LISTS.get(type(step)):
        return {field: tuple(old for old in getattr(recipe, field) if old != step)}
    return _REMOVALS.get(type(step), {})


def steps_before(recipe: Recipe, kind: type[Step], replaced: Step | None = None) -> tuple[Step, ...]:
    """Return the steps that run before a new one of this kind, or before the one that it replaces."""
    steps = recipe.joins if kind is Join else (*recipe.joins, *recipe.formulas)
    return steps[: steps.index(replaced)] if replaced in steps else steps
