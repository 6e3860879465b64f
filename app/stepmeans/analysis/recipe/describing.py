"""A Recipe's settings in words, as their declarations give them."""

from stepmeans.analysis.recipe.recipe import STEPS, Feature, Recipe
from stepmeans.data.settings.setting import values_of
from stepmeans.data.value import Value
from stepmeans.data.words import number


def described(value: Value, changes_fit: bool | None = None, only_changed: bool = False) -> dict[str, str]:
    """Return each setting that has something to say, by its title. The data steps have a list of their own."""
    wanted = ((s, held) for s, held in values_of(value) if changes_fit in (None, s.changes_fit) and s.panel != STEPS)
    return {
        setting.title: text
        for setting, held in wanted
        if (text := setting.describe(held)) and not (only_changed and held == setting.default)
    }


def transforms(feature: Feature) -> list[str]:
    """Return its settings besides the multiplier, in a word or two each, such as "cap 99%"."""
    settings = ((s, held) for s, held in values_of(feature) if s.changes_fit and s.field != "multiplier")
    return [" ".join([s.keyword, *s.arguments(held)[1:]]) for s, held in settings if held != s.default]


def differences(baseline: Recipe, current: Recipe) -> list[tuple[str, str, str]]:
    """Return each setting that differs, with its two values."""
    before, after = map(_settings, (baseline, current))
    lines = [(title, before.get(title, "off"), after.get(title, "off")) for title in before | after]
    changed = [line for line in lines if line[1] != line[2]]
    if baseline.start.kind == current.start.kind and baseline.start.centroids != current.start.centroids:
        changed.append(("Start", "Given centroids", "Other given centroids"))
    return changed


def _settings(recipe: Recipe) -> dict[str, str]:
    features = {f.name: ", ".join([f"w = {number(f.multiplier, 8)}", *transforms(f)]) for f in recipe.enabled}
    steps = {step.title: "on" for step in recipe.steps}
    return steps | features | {f"{t} " if t in features else t: text for t, text in described(recipe, True).items()}
