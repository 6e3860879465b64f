"""From the options as typed to a Recipe for one Table."""

import csv
from collections.abc import Iterator
from contextlib import suppress

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.recipe.columns import column_names, default_recipe, require_features, resolve
from stepmeans.analysis.recipe.recipe import MAX_K, Feature, Limit, Measure, Ratio, Recipe, Start
from stepmeans.cli.recipe_options import Names, RecipeOptions
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.table import Table
from stepmeans.data.words import count


def build_recipe(options: RecipeOptions, table: Table, needs_k: bool = True) -> Recipe:
    """Options that are given overrule those of `--recipe`."""
    if options.project:
        from stepmeans.files.project.project import read_recipe

        recipe = read_recipe(options.project, table)
    else:
        recipe = default_recipe(table)
    if needs_k and options.k is None and not (options.project or options.centroids or options.assignment):
        raise Refusal("Give the number of clusters, such as -k 4. To compare several, use: stepmeans choose-k")
    saved, recipe = recipe, _with_ratios(options, table, recipe)
    recipe = _with_run_settings(options, table, recipe)
    recipe = _with_features(options, table, recipe)
    recipe = _with_feature_settings(options, table, recipe)
    recipe = _with_centroids(options, table, recipe)
    if recipe.essentials() != saved.essentials():  # Under other settings, a number may be another cluster's.
        recipe = recipe.with_notes(cluster_names=())
    return _with_names(options, recipe)


def fit_as_asked(options: RecipeOptions, table: Table, recipe: Recipe, progress: Progress) -> Fit:
    """A starting grouping has its own k, which is known only once the rows in use are."""
    fit = make_fit(table, recipe, progress)
    if options.k not in (None, fit.k):
        raise Refusal(f"-k is {options.k}, but the start has {fit.k} groups. Leave -k out.")
    return fit


def _with_ratios(options: RecipeOptions, table: Table, recipe: Recipe) -> Recipe:
    for text in options.ratios or ():
        name, _, formula = (part.strip() for part in text.partition("="))
        if not name or "/" not in formula:
            raise Refusal(f"--ratio {text} is not of the form NAME=A/B, such as frequency=claims/exposure.")
        if name in column_names(table, recipe.ratios):
            raise Refusal(f"There already is a column “{name}”. Give the ratio another name.")
        ratio = Ratio(name, *_quotient(formula, table, ()))
        recipe = recipe.but(ratios=(*recipe.ratios, ratio)).with_feature(name, enabled=not options.project)
    return recipe


def _with_run_settings(options: RecipeOptions, table: Table, recipe: Recipe) -> Recipe:
    if sum(map(bool, (options.start, options.centroids, options.assignment))) > 1:
        raise Refusal("Give only one of --start, --centroids and --assignment: a run has one start.")
    if options.restart is not None and (options.centroids or options.assignment):
        raise Refusal("A given start has no restarts to choose from. Leave out --restart.")
    if options.k not in (None, recipe.k):
        recipe = recipe.with_k(options.k or 0)
    changes = {
        "scale": options.scale,
        "restarts": options.restarts,
        "restart": None if options.restart is None else options.restart - 1,
        "seed": options.seed,
        "thorough": options.thorough or None,
        "holdout": options.holdout,
        "row_weight": options.weight and resolve(table, recipe.ratios, options.weight),
        "order_by": options.order_by and _measure(options.order_by, table, recipe),
        "start": options.start and Start(options.start),
    }
    if options.assignment:
        changes["start"] = Start("grouping", column=table.column(options.assignment).name)
    if options.key:
        recipe = recipe.with_notes(key=table.column(options.key).name)
    if options.measures:
        recipe = recipe.with_notes(measures=tuple(_measure(text, table, recipe) for text in options.measures))
    return recipe.but(**{name: value for name, value in changes.items() if value is not None})


def _with_features(options: RecipeOptions, table: Table, recipe: Recipe) -> Recipe:
    if options.features:
        wanted = [resolve(table, recipe.ratios, n) for text in options.features for n in split_names(text, table)]
        if repeated := [name for place, name in enumerate(wanted) if name in wanted[:place]]:
            raise Refusal(f"“{repeated[0]}” is in --features twice. To make it count for more, give it a multiplier.")
        others = [feature.but(enabled=False) for feature in recipe.features if feature.name not in wanted]
        return recipe.but(features=(*(recipe.feature(name).but(enabled=True) for name in wanted), *others))
    if not options.project:
        for name in filter(None, (recipe.row_weight, recipe.start.column, recipe.notes.key)):
            recipe = recipe.with_feature(name, enabled=False)
    for name in options.categories or ():
        recipe = recipe.with_feature(resolve(table, recipe.ratios, name), enabled=True)
    require_features(table, recipe, "--separator, --decimal or --features")
    return recipe


def _with_feature_settings(options: RecipeOptions, table: Table, recipe: Recipe) -> Recipe:
    def feature(name: str, option: str) -> Feature:
        found = recipe.feature(resolve(table, recipe.ratios, name))
        if not found.enabled:
            raise Refusal(f"{option} names “{found.name}”, which is not a feature. Add it to --features.")
        return found

    def pairs(texts: Names, option: str) -> Iterator[tuple[str, str]]:
        for text in texts or ():
            splits = [(text[:at], text[at + 1 :].strip()) for at, mark in enumerate(text) if mark == "="]
            if not splits:
                raise Refusal(f"{option} {text} needs a value: write {option} NAME=VALUE.")
            name, value = next((pair for pair in splits if pair[0] in table.names), splits[0])
            yield feature(name, option).name, value

    for name, value in pairs(options.multipliers, "--multiplier"):
        recipe = recipe.with_feature(name, multiplier=_number(value, "--multiplier") + 0.0)
    for name, value in pairs(options.reasons, "--reason"):
        recipe = recipe.with_feature(name, reason=value)
    for name, value in pairs(options.fills, "--fill"):
        if value.lower() not in ("mean", "median", "own-level", "none"):
            raise Refusal(f"“{value}” is not a way to fill gaps. Use mean, median, own-level or none.")
        recipe = recipe.with_feature(name, fill=value.lower())
    for field, texts in ("floor", options.floors), ("cap", options.caps):
        for name, value in pairs(texts, f"--{field}"):
            limit = Limit(_number(value.removesuffix("%"), f"--{field}"), percentile=value.endswith("%"))
            recipe = recipe.with_feature(name, **{field: limit})
    for field, texts in ("log", options.logs), ("category", options.categories):
        for name in texts or ():
            recipe = recipe.with_feature(feature(name, f"--{field}").name, **{field: True})
    return recipe


def _with_centroids(options: RecipeOptions, table: Table, recipe: Recipe) -> Recipe:
    if not options.centroids:
        return recipe
    from stepmeans.files.export.centroids import read_centroids

    centroids = read_centroids(options.centroids, table, recipe)
    k = len(next(iter(centroids.values())))
    if options.k not in (None, k):
        raise Refusal(f"-k is {options.k}, but {options.centroids.name} holds {count(k, 'centroid')}. Leave -k out.")
    return recipe.but(k=k, start=Start("centroids", centroids))


def _with_names(options: RecipeOptions, recipe: Recipe) -> Recipe:
    names = dict(enumerate(recipe.notes.cluster_names, 1))
    for text in options.names or ():
        cluster, _, name = text.partition("=")
        if not cluster.isdecimal() or not 1 <= int(cluster) <= (MAX_K if recipe.start.column else recipe.k):
            raise Refusal(f"--name {text} does not start with a cluster's number. Write it as --name 1=Urban.")
        names[int(cluster)] = name
    return recipe.with_notes(cluster_names=tuple(names.get(c, "") for c in range(1, max(names, default=0) + 1)))


def split_names(text: str, table: Table) -> list[str]:
    """Names are separated by commas, and quoted as in a CSV file where they hold one."""
    return [text] if text in table.names else [n for n in next(csv.reader([text], skipinitialspace=True)) if n]


def _number(text: str, option: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise Refusal(f"“{text}” in {option} is not a number. Write it with a decimal point, such as 1.5.") from None


def _measure(text: str, table: Table, recipe: Recipe) -> Measure:
    if "/" in text and text not in column_names(table, recipe.ratios):
        return Measure(*_quotient(text, table, recipe.ratios))
    return Measure(resolve(table, recipe.ratios, text))


def _quotient(text: str, table: Table, ratios: tuple[Ratio, ...]) -> tuple[str, str]:
    """A name can hold a slash itself, as "km/h" does, so each slash is tried."""
    *earlier, last = (at for at, mark in enumerate(text) if mark == "/")
    for at in earlier:
        with suppress(Refusal):
            return resolve(table, ratios, text[:at]), resolve(table, ratios, text[at + 1 :])
    return resolve(table, ratios, text[:last]), resolve(table, ratios, text[last + 1 :])
