"""From policies to territories, their test, the lookup and the report."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF

from stepmeans.model.examples.samples import sample_path
from stepmeans.plots.palette import cluster_rgb
from stepmeans.views.panels.features.settings import Settings
from tests.located import changed, located_policies
from tests.report.test_report import page_text


@pytest.fixture
def grouped(driver):
    driver.workbench.open_path(Path(sample_path("synthetic_postcodes.csv.gz")))
    driver.settle()
    driver.choose(driver.find(Settings).by, "By postcode")
    driver.settle()
    return driver


def test_each_place_is_drawn_in_its_color_and_shows_its_working(grouped):
    view, fit = grouped.map_tab.places, grouped.document.fit
    picture = view.picture
    (left, right, bottom, top), (width, height) = picture.box, picture.viewport.size
    assert view.isVisible() and (right - left) / width == pytest.approx((top - bottom) / height)
    across, up = ((picture.xy.T - (left, bottom)) * width / (right - left)).astype(int).T
    misses = np.abs(picture.image[up, across, :3].astype(int) - cluster_rgb(fit.k)[fit.run.labels]).max(axis=1)
    assert np.mean(misses < 40) > 0.8  # A crowded place can lie on a border's line.
    position = int(np.argmin(picture.xy[0]))
    grouped.click(
        view.viewport(), view.mapFromScene(view.plotItem.vb.mapViewToScene(QPointF(*picture.xy[:, position])))
    )
    grouped.settle()
    working = grouped.cells(grouped.workbench.details.inspector.credibility.table)
    assert working["postcode"][0] == fit.table.columns[0].cell(int(fit.rows[position])) and len(working["Raw"]) > 1


def test_the_whole_job(grouped):
    grouped.find(Settings).connected.click()
    grouped.settle()
    page = grouped.section("Validate", "holdout")
    grouped.click(page.start_button)
    grouped.settle()
    assert grouped.cells(page.claims.table)["Verdict"] == ["Holds"]
    grouped.action("Export lookup table").trigger()
    grouped.name_file(grouped.folder / "lookup.csv")
    assert pd.read_csv(grouped.folder / "lookup.csv").cluster.tolist() == (grouped.document.fit.run.labels + 1).tolist()
    grouped.document.change("the title", title="Zones <2027>")
    grouped.write_report(grouped.folder / "report.html")
    grouped.settle()
    text = page_text((grouped.folder / "report.html").read_bytes())
    order = [text.index(words) for words in ("Zones <2027>", "Relativities", "Its credible frequency", "they hold")]
    assert order == sorted(order) and "not Lloyd's algorithm" in text

    grouped.workbench.tabs.show_tab("Map")
    grouped.playback.go(0)
    assert grouped.map_tab.transport.next_button.text() == "Next pass"
    new_rows = grouped.section("Validate", "new-rows")
    new_rows.read(Path(sample_path("synthetic_postcodes.csv.gz")))
    grouped.settle()
    assert set(grouped.cells(new_rows.view.table)["Change"][:-1]) == {"+0.0 pts"}


def test_roles_are_changed_in_a_dialog_that_keeps_a_refusal(sample):
    sample.action("Roles and groups").trigger()
    dialog = sample.dialog()
    sample.choose(sample.named("Premium", dialog), "None")
    sample.type(sample.named("Location", dialog), "nowhere,density")
    assert "nowhere" in dialog.problem.message.text()
    sample.named("Location", dialog).clear()
    sample.click(dialog.ok)
    sample.settle()
    outcomes = sample.workbench.tabs.show_tab("Clusters").outcomes
    sample.settle()
    assert "Frequency" in (cells := sample.cells(outcomes.answer.table)) and "Loss ratio" not in cells


def test_the_legend_and_the_table_agree_when_a_risky_place_is_left_out(driver):
    policies = located_policies()
    risky = policies.postcode == "0007"
    driver.open(changed(policies, risky, longitude=np.nan, claims=5).to_csv(index=False))
    driver.document.change_steps("grouping", by="postcode", connected=True)
    driver.settle()
    assert len(driver.document.fit.rows) == policies.postcode.nunique() - 1
    legend = driver.cells(driver.map_tab.legend.table)["Relativity"]
    outcomes = driver.workbench.tabs.show_tab("Clusters").outcomes
    driver.settle()
    assert legend == driver.cells(outcomes.answer.table)["Relativity"][:-1]
