"""The one rule for each edit of a Recipe. The window, the commands and the library all go through `edit`."""

from collections.abc import Sequence
from typing import Any

from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.errors import InvalidSetting


def edit(recipe: Recipe, **changes: Any) -> Recipe:
    """Return the Recipe with these fields changed, and with whatever follows from that.

    What follows never overrules a field that is given in the same edit.
    """
    before, start = recipe, changes.get("start")
    if start and start.centroids:
        changes.setdefault("k", len(next(iter(start.centroids.values()))))
    if changes.get("k", before.k) != before.k or (start and start.column and start != before.start):
        recipe = recipe.with_k(changes.get("k", before.k))
    if any(changes.get(name, old) != old for name, old in (("start", before.start), ("restarts", before.restarts))):
        recipe = recipe.but(restart=None)
    recipe = recipe.but(**changes)
    if "features" not in changes:
        for old, new in zip(_given_a_job(before), _given_a_job(recipe), strict=True):
            if new and new != old:
                recipe = recipe.with_feature(new, enabled=False)
    return recipe


def _given_a_job(recipe: Recipe) -> tuple[str | None, ...]:
    """A column stops being a feature when it is given one of these jobs. It can be switched on again."""
    return recipe.row_weight, recipe.key, recipe.start.column


def with_only(recipe: Recipe, names: Sequence[str]) -> Recipe:
    """Return the Recipe with these features, in this order. The others keep their settings."""
    known = {feature.name: feature for feature in recipe.features}
    if len(wanted := dict.fromkeys(names)) < len(names):
        twice = next(name for place, name in enumerate(names) if name in names[:place])
        raise InvalidSetting(f"“{twice}” is in --features twice. To make it count for more, give it a multiplier.")
    chosen = [(known.get(name) or recipe.feature(name)).but(enabled=True) for name in wanted]
    return recipe.but(features=(*chosen, *(f.but(enabled=False) for f in known.values() if f.name not in wanted)))
