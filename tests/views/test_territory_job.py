"""The clicks of docs/territories.md."""

import pandas as pd
from PySide6.QtWidgets import QCheckBox

from stepmeans.model.examples.samples import SAMPLES
from tests.located import located_policies


def test_from_the_sample_to_a_tested_lookup(driver):
    driver.workbench.opening.open_sample(next(sample for sample in SAMPLES if sample.job == "Territories"))
    driver.settle()
    driver.click(next(box for box in driver.window.findChildren(QCheckBox) if box.text() == "Connected territories"))
    driver.settle()
    driver.section("Validate", "holdout")
    driver.type(driver.named("Held out where"), "year = 2026")
    driver.settle()
    recipe = driver.document.fit.recipe
    assert (recipe.by, recipe.connected, recipe.holdout_where) == ("postcode", True, "year = 2026")

    driver.workbench.actions["export-lookup"].trigger()
    driver.name_file(path := driver.folder / "lookup.csv")
    driver.wait(path.exists)
    assert pd.read_csv(path).groupby("cluster").size().sum() == 520


def test_a_key_that_is_no_place_is_clustered_without_a_map(driver):
    driver.open(located_policies().to_csv(index=False))
    driver.choose(driver.named("What to cluster"), "By model")
    driver.settle()
    assert len(driver.document.fit.rows) == 8 and not driver.document.problem
