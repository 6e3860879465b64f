"""The command that repeats an analysis. It follows from the declarations of the settings."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.core.errors import Refusal
from stepmeans.data.settings.forms import ColumnNames
from stepmeans.data.settings.setting import arguments_of, values_of
from stepmeans.data.table import Table
from stepmeans.data.tariff.grouping import source_of
from stepmeans.data.tariff.roles import guess_roles


def repeat_arguments(table: Table, recipe: Recipe, project: Path | None = None) -> list[str]:
    """`project` is a file that holds this very Recipe. Only given centroids need it: no option can spell them out."""
    if table.path is None or not all(file.path for file in recipe.files):
        raise Refusal("A command can only read files. Save the cells as a file and open that, or hand on the project.")
    words = ["stepmeans", "compress" if recipe.model_points else "fit", str(table.path)]
    if recipe.start.kind == "centroids":
        if project is None:
            raise Refusal("The command takes the starting centroids from the project. Save the project first.")
        return [*words, "--recipe", str(project)]
    names = tuple(feature.name for feature in recipe.enabled)
    (together,) = ColumnNames().texts(names)
    # Together, they could be taken for one column, or need quotes that not every shell passes on.
    for text in names if table.has(together) or '"' in together else [together]:
        words += ["--features", text]
    words += [word for feature in recipe.enabled for word in _feature_arguments(feature)]
    # A given grouping brings its own k, and any other start needs one even where it is the window's default.
    words += [] if recipe.start.is_given else ["-k", str(recipe.k)]
    names = recipe.cluster_names if recipe.start.is_given else recipe.cluster_names[: recipe.k]
    restart = None if recipe.start.is_given else recipe.restart
    words += arguments_of(recipe.but(k=Recipe().k, cluster_names=names, restart=restart))
    guessed = structs.asdict(guess_roles(source_of(table), recipe.roles))
    words += [w for role, name in guessed.items() if name and not getattr(recipe, role) for w in (f"--{role}", "none")]
    words += arguments_of(recipe.model_points) if recipe.model_points else []
    # All the choices that were settled, so that a release that guesses differently still reads the same table.
    return words + arguments_of(table.choices)


def command_line(arguments: Sequence[str], powershell: bool = os.name == "nt") -> str:
    if not powershell:
        return shlex.join(arguments)
    words, verbatim = [], False
    for word in arguments:
        # PowerShell 5.1 loses these on the way to a program. After --%, it passes the rest of the line as it is,
        # and so do later versions once they are told to work in the old way.
        if not verbatim and (verbatim := bool(re.search(r'"|^$|\\$', word))):
            words.append("--%")
        if re.fullmatch(r"[\w=-]+", word, re.ASCII):
            words.append(word)
        elif verbatim:
            words.append('"' + re.sub(r'\\+(?="|$)', r"\g<0>\g<0>", word).replace('"', '\\"') + '"')
        else:  # PowerShell ends a string at a typographic quote too.
            words.append("'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'")
    line = " ".join(words)
    return f"& {{ $PSNativeCommandArgumentPassing = 'Legacy'; {line}\n}}" if verbatim else line


def _feature_arguments(feature: Feature) -> list[str]:
    words = []
    for setting, value in values_of(feature):
        if given := setting.arguments(value):
            words += [setting.option, "=".join([feature.name, *given[1:]])]
    return words
