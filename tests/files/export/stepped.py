"""Fits whose labels rest on data steps, segments, a lookup or a location."""

import numpy as np

from stepmeans.core.runtime.progress import QUIET
from stepmeans.library.study import fit_recipe, open_study
from tests.portfolios import write_rows

CONNECTED_ROWS = {"features": "age", "location": "long,lat", "connected": True, "k": 2}


def fit_of(path, points=False, **settings):
    study = open_study(path, settings, QUIET, points)
    return fit_recipe(study.sources, study.recipe)


def policies(folder):
    random = np.random.default_rng(0)
    places = random.uniform((4, 50), (6, 51), (12, 2)).round(3)
    rows = [
        (f"{at + 1:05}", *places[at], random.integers(18, 80), random.choice(["F", "M"]), years, random.poisson(at / 4))
        for at, years in zip(
            random.integers(0, 12, 80), random.choice([0.5, 1, ""], 80, p=[0.4, 0.55, 0.05]), strict=True
        )
    ]
    return write_rows(folder / "policies.csv", ["postcode", "long", "lat", "age", "sex", "exposure", "claims"], rows)


def stepped_fits(folder):
    path = policies(folder)
    formulas = {"band": 'IF(age > 40, "old", "young") & sex', "rate": "ROUND(claims / exposure, 1) + MOD(-age, 7)"}
    return [
        fit_of(path, formula=formulas, where='OR(age >= 25, sex = "f")', features="band,rate,age", k=5),
        fit_of(path, features="frequency,location", k=3),
        fit_of(path, by="postcode", k=3),
        fit_of(path, by="postcode", connected=True, k=3, where="age < 75"),
        fit_of(path, points=True, features="age,lat", segment="sex", k=6),
    ]


def renumbered_tie(folder):
    """2 is halfway between the means 0 and 4, and stays with the cluster that started first but is numbered second."""
    path = write_rows(folder / "tie.csv", "x", [[0], [2], [6]])
    settings = {"features": "x", "k": 2, "scale": "none", "start": "random-rows", "restarts": 1}
    fits = (fit_of(path, seed=seed, **settings) for seed in range(50))
    return next(fit for fit in fits if fit.run.labels.tolist() == [0, 1, 1])
