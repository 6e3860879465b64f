import numpy as np
import pandas as pd
import pytest

from stepmeans.analysis.recipe.defaults import default_recipe
from stepmeans.analysis.recipe.recipe import ModelPointSettings
from stepmeans.data.inputs import Input
from stepmeans.files.export.model_points import assess
from stepmeans.files.project.sources import Sources
from stepmeans.files.read.tables import read_table
from tests.tables import fit_table


@pytest.fixture
def book():
    """600 synthetic policies."""
    random = np.random.default_rng(7)
    premium = random.lognormal(7, 0.6, 600).round(2)
    return pd.DataFrame(
        {
            "policy_id": [f"{number:05}" for number in range(1, 601)],
            "product": random.choice(["term", "whole", "annuity"], 600, p=[0.7, 0.25, 0.05]),
            "sex": random.choice(["F", "M"], 600),
            "age": random.integers(20, 70, 600),
            "premium": premium,
            "claims": (premium * random.gamma(8, 0.1, 600)).round(2),
        }
    )


@pytest.fixture
def compress(tmp_path):
    """Assess the points of a frame. `checks` are frames too, and `change` edits the Recipe."""

    def run(frame, k=40, features=("age", "premium", "claims"), checks=(), change=lambda recipe: recipe, **settings):
        paths = [tmp_path / f"{name}.csv" for name in ("book", *(f"check{n}" for n in range(len(checks))))]
        for other, path in zip((frame, *checks), paths, strict=True):
            other.to_csv(path, index=False)
        table = read_table(paths[0])
        recipe = default_recipe(table).but(k=k, restarts=2)
        recipe = recipe.but(features=tuple(f.but(enabled=f.name in features) for f in recipe.features))
        wanted = ModelPointSettings(checks=tuple(map(Input.at, paths[1:])), **settings)
        run.fit = fit_table(table, change(recipe.but(model_points=wanted)))
        return assess(run.fit, Sources(run.fit.table.as_read).read)

    return run
