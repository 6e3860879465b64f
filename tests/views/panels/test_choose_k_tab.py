import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QLabel


@pytest.fixture
def tab(sample):
    tab = sample.workbench.tabs.show_tab("Choose k")
    sample.type(tab.high, "5", enter=False)
    sample.click(tab.score_button)
    return tab


def test_one_click_fills_in_the_scores_and_suggests_a_k(sample, tab):
    headlines = []
    tab.scores.changed.connect(lambda: headlines.append(tab.headline.text()))
    sample.settle()
    assert headlines == [*(f"Scored {done} of 4…" for done in range(1, 5)), "Suggested: k = 4"]
    assert (tab.use.text(), tab.use.isEnabled()) == ("Using k = 4", False)


def test_a_click_on_a_point_adopts_the_very_fit_that_was_scored(sample, tab):
    sample.settle()
    chart, score = tab.charts["silhouette"].content(), tab.scores.scoring.scores[1]
    sample.click(chart.viewport(), chart.mapFromScene(chart.plotItem.vb.mapViewToScene(QPointF(3, score.silhouette))))
    sample.settle()
    assert (sample.document.fit.k, sample.document.fit.run.objective) == (3, score.objective)
    sample.click(tab.use)
    sample.settle()
    assert sample.document.fit.k == 4


def test_the_table_adopts_too_and_keeps_the_names_of_the_k_in_use(sample, tab):
    sample.document.edit(sample.document.recipe.but(cluster_names=("Rural",)), "name")
    sample.settle()
    sample.choose(tab.view, "Table")
    assert sample.cells(tab.table)["k"] == ["2", "3", "4", "5"]
    sample.click_cell(tab.table, 2)
    assert sample.document.recipe.cluster_names == ("Rural",)
    sample.click_cell(tab.table, 3)
    assert sample.document.recipe.k == 5


def test_scores_are_withdrawn_when_a_multiplier_changes_and_return_on_undo(sample, tab):
    sample.settle()
    sample.document.edit(sample.document.recipe.with_feature("density", multiplier=2), "test")
    assert any("no longer apply" in words.text() for words in tab.findChildren(QLabel) if words.isVisible())
    assert not tab.charts["objective"].isVisible()
    sample.document.undo_stack.undo()
    assert tab.charts["objective"].isVisible()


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
    sample.choose(tab.view, "Table")
    assert "Silhouette" not in sample.cells(tab.table)


def test_a_backward_range_is_refused_beside_its_boxes(sample, tab):
    sample.type(tab.low, "9")
    sample.settle()
    assert "low to high" in tab.problem.message.text()
