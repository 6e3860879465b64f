import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QLabel


@pytest.fixture
def tab(sample):
    tab = sample.section("Validate", "k")
    sample.type(tab.low, "2", enter=False)
    sample.type(tab.high, "5", enter=False)
    sample.click(tab.score_button)
    return tab


def test_a_small_table_opens_with_its_elbow_from_one_cluster(sample):
    tab = sample.section("Validate", "k")
    assert tab.headline.text() == "Suggested: k = 4" and tab.scores.scoring.ks[0] == 1
    assert tab.elbow.width() > 400 and tab.other.criterion.field == "deviance_saved"
    assert not sample.window.isWindowModified()
    sample.click(tab.score_button)
    sample.settle()
    assert sample.window.isWindowModified()


def test_one_click_fills_in_the_scores_and_suggests_a_k(sample, tab):
    headlines = []
    tab.scores.changed.connect(lambda: headlines.append(tab.headline.text()))
    sample.settle()
    assert headlines == [*(f"Scored {done} of 4…" for done in range(1, 5)), "Suggested: k = 4"]
    assert (tab.use.text(), tab.use.isEnabled()) == ("Using k = 4", False)


def test_a_click_on_a_point_adopts_the_very_fit_that_was_scored(sample, tab):
    sample.settle()
    chart, score = tab.elbow, tab.scores.scoring.scores[1]
    sample.click(chart.viewport(), chart.mapFromScene(chart.plotItem.vb.mapViewToScene(QPointF(3, score.objective))))
    sample.settle()
    assert (sample.document.fit.k, sample.document.fit.run.objective) == (3, score.objective)
    sample.click(tab.use)
    sample.settle()
    assert sample.document.fit.k == 4


def test_the_table_adopts_too_and_keeps_the_names_of_the_k_in_use(sample, tab):
    sample.document.edit(sample.document.recipe.but(cluster_names=("Rural",)), "name")
    sample.settle()
    sample.click(tab.listing)
    assert sample.cells(tab.scored.table)["k"] == ["2", "3", "4", "5"]
    sample.click_cell(tab.scored.table, 2)
    assert sample.document.recipe.cluster_names == ("Rural",)
    sample.click_cell(tab.scored.table, 3)
    assert sample.document.recipe.k == 5


def test_scores_are_withdrawn_when_a_multiplier_changes_and_return_on_undo(sample, tab):
    sample.settle()
    sample.document.edit(sample.document.recipe.with_feature("density", multiplier=2), "test")
    assert any("no longer apply" in words.text() for words in tab.findChildren(QLabel) if words.isVisible())
    assert not tab.elbow.isVisible()
    sample.document.undo_stack.undo()
    assert tab.elbow.isVisible()


def test_stop_and_a_change_of_settings_both_end_the_work(sample, tab):
    assert tab.score_button.text() == "Stop"
    sample.click(tab.score_button)
    assert (tab.scores.job.is_running, tab.score_button.text()) == (False, "Score")
    sample.click(tab.score_button)
    sample.document.edit(sample.document.recipe.but(seed=1), "test")
    assert not tab.scores.job.is_running


def test_one_cluster_alone_has_blank_indices_and_empty_charts(sample, tab):
    sample.type(tab.low, "1")
    sample.type(tab.high, "1")
    sample.settle()
    tab.grab()
    assert "nothing to compare" in tab.reason.text()
    sample.click(tab.listing)
    assert "Silhouette" not in sample.cells(tab.scored.table)


def test_a_backward_range_is_refused_beside_its_boxes(sample, tab):
    sample.type(tab.low, "9")
    sample.settle()
    assert "low to high" in tab.problem.message.text()
