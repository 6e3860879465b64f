import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from stepmeans.analysis.recipe.parts import Measure

POLICIES = "age,years,claims,zone\n20,1,1,a\n22,3,1,b\n60,2,0,b\n64,2,1,b\n,2,2,a\n"


def show(driver, title):
    return driver.section("Validate" if title in ("Stability", "Silhouette") else "Clusters", title.lower())


def edit(driver, recipe):
    driver.document.edit(recipe, "test")
    driver.settle()


@pytest.fixture
def small(driver):
    driver.open(POLICIES)
    recipe = driver.document.recipe.with_feature("years", enabled=False).with_feature("claims", enabled=False)
    edit(driver, recipe.with_feature("age", enabled=True).but(k=2, row_weight="years"))
    return driver


def test_adding_and_removing_a_ratio(small):
    page = show(small, "Profile")
    small.click(page.add)
    dialog = small.dialog()
    small.click(dialog.ok)
    assert "two different columns" in dialog.problem.message.text()
    small.choose(dialog.numerator, "claims")
    small.click(dialog.ok)
    small.settle()
    cells = small.cells(page.table)
    assert cells["Cluster"] == ["1", "2", "Left out", "All"]
    assert cells["claims / years"] == ["0.500", "0.250", "1.000", "0.500"]
    assert cells["Relativity"] == ["1.00", "0.50", "2.00", "1.00"]
    small.click(page.remove)
    small.settle()
    assert "Relativity" not in small.cells(page.table)
    small.document.undo_stack.undo()
    small.settle()
    assert "Relativity" in small.cells(page.table)


def test_means_give_way_to_totals_that_copy_unrounded(small):
    page = show(small, "Profile")
    assert small.cells(page.table)["age"][:2] == ["21.50", "62.00"]
    small.choose(page.kind, "Totals")
    small.settle()
    assert small.cells(page.table)["claims"] == ["2", "1", "2", "5"]
    page.table.copy(whole=True)
    assert "\t166.0\t5.0" in QApplication.clipboard().text()
    QApplication.clipboard().clear()


def test_numbering_by_a_ratio_takes_the_names_along_and_is_one_undo(small):
    edit(small, small.document.recipe.but(cluster_names=("Young", "Old"), measures=(Measure("claims", "years"),)))
    page = show(small, "Profile")
    small.choose(page.order, "claims / years")
    small.settle()
    assert small.cells(page.table)["Cluster"][:2] == ["1 Old", "2 Young"]
    assert small.document.fit.run.labels.tolist() == [1, 1, 0, 0]
    small.document.undo_stack.undo()
    small.settle()
    assert small.cells(page.table)["Cluster"][:2] == ["1 Young", "2 Old"]
    assert page.order.value is None


def test_the_cross_tab_shows_rows_weights_or_shares(small):
    page = show(small, "Cross-tab")
    assert small.cells(page.table)["b"] == ["1", "2", "0", "3"]
    small.choose(page.amount, "Share")
    assert small.cells(page.table)["b"][0] == "75.0%"
    small.choose(page.column, "claims")
    small.settle()
    assert list(small.cells(page.table)) == ["Cluster", "0", "1", "2", "All"]


def test_a_refused_cross_tab_leaves_its_choice_within_reach(small, monkeypatch):
    monkeypatch.setattr("stepmeans.analysis.results.cross_tab.MOST_LEVELS", 1)
    page = show(small, "Cross-tab")
    assert "too many for a grouping" in page.problem.message.text()
    small.choose(small.named("Existing grouping"), "claims")
    small.settle()
    assert page.table.isVisible()


def test_a_click_on_an_unusual_row_selects_it(sample):
    sample.click_cell(sample.named("Clusters"), 2)
    sample.settle()
    sample.click_cell(sample.named("Unusual rows"), 0)
    labeling = sample.document.fit.labeling()
    assert sample.document.selected == labeling.rows[np.argmax(labeling.squared_distances * (labeling.labels == 2))]


def test_the_heat_map_writes_out_each_centroid(sample):
    texts = {text for _, text, *_ in show(sample, "Centroids").plot.sketch.texts}
    assert {f"{z:+z.2f}".replace("-", "−") for z in sample.document.fit.run.centroids.ravel()} <= texts


def test_a_distribution_can_be_of_any_column(sample):
    page = show(sample, "Distributions")
    for name, title in ("density", "density (log scale)"), ("premium", "premium"):
        sample.choose(page.column, name)
        sample.settle()
        assert page.plot.axis("bottom").labelText == title


def test_stability_appears_beside_the_clusters_unasked(sample):
    sample.wait(lambda: "Stability" in sample.document.remarks)
    sample.settle()  # The list is worked out in the background.
    assert list(sample.cells(sample.named("Clusters"))) == ["Cluster", "Share"]
    sample.ask_nothing()
    noise = np.random.default_rng(0).normal(size=(80, 5)).round(2)
    sample.open("\n".join(",".join(map(str, line)) for line in ("abcde", *noise)))
    edit(sample, sample.document.recipe.with_k(9))
    sample.wait(lambda: "Stability" in sample.document.remarks)
    sample.settle()
    doubts = sample.named("Clusters").grid.columns[-1]
    assert {"Doubtful", "Unstable"} & set(doubts.values) and len(doubts.alarms) == 9
    assert "No cluster is stable" in show(sample, "Stability").answer.headline.text()


def test_the_silhouette_says_why_one_cluster_has_none(small):
    page = show(small, "Silhouette")
    assert "well separated" in page.verdict.text()
    edit(small, small.document.recipe.with_k(1))
    assert "k of 2 or more" in page.problem.message.text()
    assert not page.plot.isVisible()


def test_a_page_never_comes_back_with_the_figures_of_another_table(sample):
    page = show(sample, "Profile")
    sample.open(POLICIES)
    sample.workbench.tabs.show_tab("Clusters")
    assert not page.table.isVisible()
    sample.settle()
    assert "age" in sample.cells(page.table)


def test_canceled_work_can_be_tried_again(sample):
    page = sample.workbench.tabs.show_tab("Validate").show_section("silhouette")
    page.job.cancel_for_user()
    assert "canceled" in page.problem.message.text()
    sample.click(page.retry)
    sample.settle()
    assert page.plot.isVisible()


@pytest.mark.parametrize(
    ("text", "feature", "k"),
    [
        ("x\n0.5\n", "x", 1),
        ("x,y\n0.5,7\n0.5,7\n2,7\n", "x", 2),
        ("<b>kind</b>,x\na,1.5\nb,1.5\nc,1.5\na,1.5\n", "<b>kind</b>", 3),
        ("x\n" + "".join(f"{row**1.5}\n" for row in range(260)), "x", 250),
    ],
    ids=["one row", "a constant", "text", "many clusters"],
)
def test_every_page_draws_an_awkward_table_or_says_why_not(driver, text, feature, k):
    driver.open(text)
    edit(driver, driver.document.recipe.with_feature(feature, enabled=True).but(k=k, restarts=1))
    assert driver.document.fit.k == k
    for title in [*driver.workbench.tabs.show_tab("Clusters").sections, "Stability", "Silhouette"]:
        page = show(driver, title)
        page.grab()
        assert page.body.isVisible() or "unexpected" not in (page.problem.message.text() or "unexpected"), title
