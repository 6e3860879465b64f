"""The `stepmeans fit` command that repeats an analysis."""

import csv
import io
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import structs

from stepmeans.analysis.recipe.recipe import Feature, Measure, Recipe
from stepmeans.core.errors import Refusal
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.table import Table

_WORDS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space", "": "none", ".": "point"}


def repeat_arguments(table: Table, recipe: Recipe, project: Path | None = None) -> list[str]:
    """`project` is a file that holds this very Recipe. Only given centroids need it: no option can spell them out."""
    if table.path is None:
        raise Refusal("A command cannot read pasted cells. Save them as a file and open that, or hand on the project.")
    start = ["stepmeans", "fit", str(table.path)]
    if recipe.start.kind == "centroids":
        if project is None:
            raise Refusal("The command takes the starting centroids from the project. Save the project first.")
        return [*start, "--recipe", str(project)]
    options = (*_feature_options(table, recipe), *_run_options(recipe), *_import_options(table.choices))
    return start + [word for option in options for word in option]


def command_line(arguments: Sequence[str], powershell: bool = os.name == "nt") -> str:
    if not powershell:
        return shlex.join(arguments)
    # PowerShell ends a string at a typographic quote too.
    quoted = ("'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'" for word in arguments)
    return " ".join(w if re.fullmatch(r"[\w=-]+", w, re.ASCII) else q for w, q in zip(arguments, quoted, strict=True))


def _feature_options(table: Table, recipe: Recipe) -> Iterator[tuple[str, ...]]:
    for ratio in recipe.ratios:
        yield "--ratio", f"{ratio.name}={ratio.numerator}/{ratio.denominator}"
    names = io.StringIO()
    csv.writer(names, lineterminator="").writerow(feature.name for feature in recipe.enabled)
    if len(recipe.enabled) > 1 and names.getvalue() in table.names:  # It would be taken for that one column.
        yield from (("--features", feature.name) for feature in recipe.enabled)
    else:
        yield "--features", names.getvalue()
    for feature in recipe.enabled:
        yield from _settings(feature)


def _settings(feature: Feature) -> Iterator[tuple[str, ...]]:
    name = feature.name
    if feature.category:
        yield "--category", name
    if feature.fill != "none":
        yield "--fill", f"{name}={feature.fill}"
    for option, limit in ("--floor", feature.floor), ("--cap", feature.cap):
        if limit:
            yield option, f"{name}={_exact(limit.value)}{'%' * limit.percentile}"
    if feature.log:
        yield "--log", name
    if feature.multiplier != 1:
        yield "--multiplier", f"{name}={_exact(feature.multiplier)}"
    if feature.reason:
        yield "--reason", f"{name}={feature.reason}"


def _run_options(recipe: Recipe) -> Iterator[tuple[str, ...]]:
    start, notes, usual = recipe.start, recipe.notes, Recipe(())
    yield ("--assignment", start.column or "") if start.kind == "grouping" else ("-k", str(recipe.k))
    values = {
        "--start": not start.is_given and start.kind != usual.start.kind and start.kind,
        "--scale": recipe.scale != usual.scale and recipe.scale,
        "--weight": recipe.row_weight,
        "--restarts": recipe.restarts != usual.restarts and str(recipe.restarts),
        "--restart": not start.is_given and recipe.restart is not None and str(recipe.restart + 1),
        "--seed": str(recipe.seed),
        "--holdout": recipe.holdout and _exact(recipe.holdout),
        "--order-by": recipe.order_by and _measure(recipe.order_by),
        "--key": notes.key,
    }
    yield from ((option, value) for option, value in values.items() if isinstance(value, str))
    if recipe.thorough:
        yield ("--thorough",)
    yield from (("--measure", _measure(measure)) for measure in notes.measures)
    names = notes.cluster_names if start.is_given else notes.cluster_names[: recipe.k]
    yield from (("--name", f"{cluster}={name}") for cluster, name in enumerate(names, 1) if name)


def _import_options(choices: ImportChoices) -> Iterator[tuple[str, ...]]:
    """All that were settled, so that a release that guesses differently still reads the same table."""
    for field, value in structs.asdict(choices).items():
        option = f"--{field.replace('_', '-')}"
        if value is True:
            yield (option,)
        elif isinstance(value, tuple):
            yield from ((option, item) for item in value)
        elif value is not None and value is not False:
            yield option, _WORDS.get(value, value) if field in ("separator", "decimal") else str(value)


def _measure(measure: Measure) -> str:
    return measure.column if measure.denominator is None else f"{measure.column}/{measure.denominator}"


def _exact(value: float) -> str:
    return repr(float(value)).removesuffix(".0")
