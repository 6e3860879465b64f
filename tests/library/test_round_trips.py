"""Whatever settings are combined, every way of repeating a fit gives its labels."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stepmeans
from stepmeans.cli.main import run_command
from stepmeans.files.export.command import repeat_arguments

CHOICES = (
    [{}, {"join": {"zone": "zones.csv"}}, {"join_sum": {"policy_id": "listing.csv"}}],
    [{}, {"formulas": {"per power": "value / power"}}, {"ratios": {"often": "claims/exposure"}}],
    [{}, {}, {"where": 'OR(age > 30, sex = "F")'}, {"leave_out": "3,10-19"}],
    [{}, {}, {"changes": True}, {"by": "zone"}, {"by": "zone", "features": ["age", "frequency"]}],
    [{}, {"features": ["age", "value", "sex"], "multipliers": {"sex": 0.5}}, {"fill": {"value": "median"}}],
    [{}, {"weight": "exposure"}, {"exposure": "none", "claims": "none"}, {"key": "policy_id"}],
    [{}, {"holdout": 0.3}, {"holdout_where": "power > 130"}],
    [{}, {"start": "random-grouping"}, {"thorough": True}, {"restart": 2}, {"order_by": "claims/exposure"}],
    [{}, {"scale": "robust"}, {"names": {2: "Two, or “more”"}}, {"measures": ["claims/exposure"]}],
    [{}, {}, {}, {"segment": "sex"}],
)


def drawn_settings(seed):
    random = np.random.default_rng(seed)
    settings = {"k": 4, "restarts": 2, "seed": seed}
    for options in CHOICES:
        settings = options[random.integers(len(options))] | settings
    if "by" in settings:  # Groups have no sex, and are no model points.
        settings.pop("segment", None)
        if settings.keys() & {"multipliers", "fill", "exposure"}:
            settings = {name: v for name, v in settings.items() if name not in ("features", "multipliers", "fill")}
    if "changes" in settings:  # A copy keeps the rows that were left out by hand, so their neighbors' changes differ.
        settings.pop("leave_out", None)
    return settings


@pytest.mark.parametrize("seed", range(30))
def test_a_project_a_recipe_the_copied_command_and_apply_agree(book, seed):
    book.assign(value=book.value.mask(book.power % 17 == 0)).to_csv("book.csv", index=False)
    pd.DataFrame({"zone": [f"Z{z}" for z in range(11)], "density": np.arange(11) ** 2 * 1.5}).to_csv(
        "zones.csv", index=False
    )
    book.loc[book.index.repeat(book.claims), ["policy_id"]].assign(paid=12.5).to_csv("listing.csv", index=False)
    settings = drawn_settings(seed)
    function = stepmeans.compress if "segment" in settings else stepmeans.fit
    result = function("book.csv", save="a.stepmeans", **settings)

    saved = stepmeans.load("a.stepmeans")
    assert saved.labels.equals(result.labels)
    assert saved.recipe == result.recipe
    pd.testing.assert_frame_equal(saved.profile(), result.profile())
    assert function("book.csv", recipe="a.stepmeans").labels.equals(result.labels)
    assert run_command([*repeat_arguments(result.fit.table, result.recipe)[1:], "--save", "b.stepmeans"]) == 0
    assert stepmeans.load("b.stepmeans").labels.equals(result.labels)

    # Rows that were left out by hand are those of one file, so a copy is labeled in full.
    Path("copy.csv").write_bytes(Path("book.csv").read_bytes() + b"\n")
    known = result.labels.notna() if "leave_out" in settings else slice(None)
    assert saved.apply("copy.csv").labels[known].equals(result.labels[known])


def test_a_holdout_formula_reads_levels_where_changes_are_clustered(book):
    stepmeans.fit(book, 3, changes=True, holdout_where="age > 60", out="labels.csv")
    assert (pd.read_csv("labels.csv").held_out == "yes")[1:].tolist() == (book.age > 60)[1:].tolist()
