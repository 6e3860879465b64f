"""Seeded synthetic portfolios and Recipes that use every transform, for whatever must give the labels of a Fit."""

import csv

import numpy as np
import pandas as pd

from stepmeans.analysis.recipe.parts import Limit, Start
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.steps.formula import Formula
from stepmeans.files.read.tables import read_table
from tests.tables import fit_table

ODD_NAME = 'it\'s "odd" `x` */ --'
ODD_LEVELS = ["O'Brien", "a\\", "${x}", "=1+1", "Été", "été", "a  b", "*", "');--", ""]


def write_rows(path, header, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


def portfolio(path, seed=0, size=120):
    random = np.random.default_rng(seed)

    def gappy(values, gap=""):
        return [gap if random.random() < 0.05 else value for value in values.tolist()]

    columns = {
        "policy_id": [f"P{row:05}" for row in range(size)],
        "age": gappy(random.integers(18, 80, size)),
        "Sum insured": gappy(random.lognormal(9, 1, size).round(2), -999),
        "claims": random.poisson(0.7, size).tolist(),
        "exposure": gappy(random.integers(0, 13, size) / 8),
        "order": random.integers(1, 5, size).tolist(),
        ODD_NAME: random.choice(ODD_LEVELS, size).tolist(),
        "flat": [7] * size,
        "lapsed": gappy(random.choice(["Yes", "No", " Yes", "No\t"], size)),
    }
    write_rows(path, list(columns), zip(*columns.values(), strict=True))
    return read_table(path, ImportChoices(missing=("-999",)))


def policies(seed=0, size=300):
    random = np.random.default_rng(seed)
    age, exposure = random.integers(18, 80, size), random.integers(1, 9, size) / 8
    columns = {
        "policy_id": np.arange(1001, 1001 + size),
        "age": age,
        "value": random.lognormal(9, 0.6, size).round(2),
        "power": random.integers(40, 160, size),
        "sex": random.choice(["F", "M"], size),
        "zone": random.choice([f"Z{zone}" for zone in range(12)], size),
        "exposure": exposure,
        "claims": random.poisson(exposure * 20 / age),
    }
    return pd.DataFrame(columns, [f"row {row}" for row in range(size)])


def varied_recipe(seed, k=None):
    random = np.random.default_rng([seed, 1])

    def pick(*options):
        return options[random.integers(len(options))]

    features = (
        Feature("age", multiplier=pick(1.0, 0.5, 2.25), fill=pick("none", "median"), reason="Chosen, with “care”"),
        Feature("Sum insured", log=pick(True, False), cap=Limit(95.0, True), fill=pick("none", "mean")),
        Feature("frequency", multiplier=pick(1.0, 0.0), floor=pick(None, Limit(0.25)), fill=pick("none", "mean")),
        Feature("order", enabled=pick(True, False), category=pick(True, False)),
        Feature(ODD_NAME, multiplier=pick(1.0, 3.0, 0.0), fill=pick("none", "own-level")),
        Feature("flat", enabled=pick(True, False)),
        Feature("lapsed", enabled=pick(True, False)),
    )
    return Recipe(
        features,
        k=k or pick(1, 2, 3, 5),
        scale=pick("zscore", "zscore-population", "range", "robust"),
        formulas=(Formula.ratio("frequency", "claims", "exposure"),),
        row_weight=pick(None, "exposure"),
        start=pick(
            Start(), Start("random-rows"), Start("random-grouping"), Start() if k else Start("grouping", column="order")
        ),
        restarts=2,
        seed=seed,
        holdout=pick(0.0, 0.3),
    )


def varied_fit(folder, seed, k=None, size=120):
    return fit_table(portfolio(folder / f"portfolio {seed}.csv", seed, size), varied_recipe(seed, k))


def tied_fit(folder, k=2):
    """Each row of weight 0 is midway between two centroids on paper, though not in float64."""
    rows = [(round(0.1 + 0.3 * place, 1), 1 - place % 2) for place in range(2 * k - 1)]
    table = read_table(write_rows(folder / "tied.csv", ["x", "weight"], rows))
    start = Start("centroids", {"x": tuple(x for x, weight in rows if weight)})
    fit = fit_table(table, Recipe((Feature("x", multiplier=0.7),), start=start, row_weight="weight"))
    assert fit.run.ties[-1] == k - 1
    return fit


def cluster_numbers(labeling):
    """For each row of the table, from 1; None where it is left out."""
    numbers = dict(zip(labeling.rows.tolist(), (labeling.labels + 1).tolist(), strict=True))
    return [numbers.get(row) for row in range(labeling.table.row_count)]
