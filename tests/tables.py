"""Small Tables for tests."""

import numpy as np

from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.recipe.defaults import default_recipe
from stepmeans.analysis.recipe.editing import edit
from stepmeans.analysis.recipe.parts import Start
from stepmeans.core.runtime.progress import QUIET
from stepmeans.files.project.sources import Sources
from stepmeans.files.read.tables import read_pasted


def table_of(**columns):
    lines = [list(columns), *zip(*(np.asarray(values, object) for values in columns.values()), strict=True)]
    return read_pasted("".join(",".join("" if cell is None else str(cell) for cell in line) + "\n" for line in lines))


def random_table(seed, n=60, p=3):
    values = np.random.default_rng(seed).normal(size=(p, n)).round(6)
    return table_of(**{f"x{j + 1}": column.tolist() for j, column in enumerate(values)})


def fit_of(table, multipliers=(), start=None, **settings):
    recipe = default_recipe(table).but(**settings)
    for name, multiplier in dict(multipliers).items():
        recipe = recipe.with_feature(name, enabled=True, multiplier=multiplier)
    return fit_table(table, edit(recipe, start=Start("centroids", start)) if start else recipe)


def fit_table(table, recipe, progress=QUIET, previous=None):
    """The Fit after the Recipe's data steps."""
    return make_fit(Sources(table.as_read).after(recipe.steps), recipe, progress, previous)
