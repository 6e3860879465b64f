"""Names stay with their rows, and nothing that was set or saved goes unasked."""

from xml.etree import ElementTree

import pytest

from stepmeans.analysis.recipe.editing import edit
from stepmeans.analysis.recipe.parts import Start
from stepmeans.data.import_choices import ImportChoices
from stepmeans.files.project.project import read_project
from stepmeans.plots.saving import svg_bytes
from stepmeans.views.commands.saving import REPLACE
from tests.views.commands.test_projects import save, will_answer

# Two groups by age, which a large multiplier on loss cuts across.
BOOK = "age,loss\n" + "".join(f"{20 + 50 * (row % 2) + row % 3},{row // 2}\n" for row in range(40))
SWAPPED = {"age": (70.0, 20.0), "loss": (10.0, 10.0)}


@pytest.fixture
def named(driver):
    driver.open(BOOK, "book.csv")
    change(driver, lambda recipe: recipe.with_k(2).with_feature("age", multiplier=2.0))
    names = ["Old", "Old"]
    names[driver.document.fit.run.labels[0]] = "Young"
    change(driver, lambda recipe: recipe.but(cluster_names=tuple(names)))
    return driver


def change(driver, how):
    driver.document.edit(how(driver.document.recipe), "a change")
    driver.settle()


def swap(driver, recipe):
    """A start that gives the same two clusters each other's numbers."""
    young_is_first = driver.document.fit.run.labels[0] == 0
    return edit(
        recipe,
        start=Start("centroids", {name: values[:: 1 if young_is_first else -1] for name, values in SWAPPED.items()}),
    )


def first_rows_cluster(driver):
    fit = driver.document.fit
    assert fit.recipe == driver.document.recipe
    return fit.run.labels[0], fit.cluster_names[fit.run.labels[0]]


def test_names_follow_their_rows_through_a_refit_undo_and_redo(named):
    number, _ = first_rows_cluster(named)
    change(named, lambda recipe: swap(named, recipe))
    assert first_rows_cluster(named) == (1 - number, "Young")
    for move, expected in (named.document.undo_stack.undo, number), (named.document.undo_stack.redo, 1 - number):
        move()
        named.settle()
        assert first_rows_cluster(named) == (expected, "Young")


def test_names_come_off_visibly_and_return_with_their_clusters(named):
    change(named, lambda recipe: recipe.with_feature("loss", multiplier=50.0))
    assert named.document.recipe.cluster_names == ()
    assert "“Young”" in named.window.statusBar().currentMessage()
    change(named, lambda recipe: recipe.with_feature("loss", multiplier=1.1))
    assert first_rows_cluster(named)[1] == "Young"


def test_a_save_before_the_refit_has_the_names_in_their_new_places(named):
    path = save(named)
    names = named.document.recipe.cluster_names
    named.document.edit(swap(named, named.document.recipe), "a start")
    named.action("Save").trigger()
    named.settle()
    assert read_project(path).analysis.recipe.cluster_names == names[::-1]
    assert not named.window.isWindowModified()


def test_settings_kept_for_later_have_names_only_once_their_numbers_are_known(named):
    named.document.edit(swap(named, named.document.recipe), "a start")
    assert named.document.portable_recipe.cluster_names == ()
    named.settle()
    assert named.document.portable_recipe == named.document.fit.recipe


def test_the_comparison_gives_the_k_of_a_given_grouping(named):
    named.document.set_baseline(named.document.fit)
    change(named, lambda recipe: recipe.but(start=Start("grouping", column="age")))
    page = named.section("Validate", "baseline")
    named.settle()
    assert ("k", "2", "6") in zip(*named.cells(page.settings).values(), strict=True)


def test_a_drawing_stops_the_boundary_at_the_axes_and_keeps_their_titles(named):
    drawing = ElementTree.fromstring(svg_bytes(named.map))
    inside, dashed = drawing.find("{*}g[@clip-path]"), ".//{*}g[@stroke-dasharray]/{*}path"
    assert inside.findall(dashed) == drawing.findall(dashed) != []
    assert float(drawing.find("{*}clipPath/{*}rect").get("x")) > 0
    title = named.map.axis("bottom").label.toPlainText().strip()
    assert title in "".join(drawing.itertext()) and title not in "".join(inside.itertext())


def test_names_outlast_another_reading_only_of_the_same_rows(named):
    path = named.document.table.path
    named.workbench.opening.read_with(ImportChoices())
    named.settle()
    assert first_rows_cluster(named)[1] == "Young"
    path.write_text(BOOK + "45,3\n")
    named.workbench.opening.read_with(ImportChoices())
    named.settle()
    assert named.document.fit.cluster_names == ("", "")


def test_pinning_and_clearing_the_baseline_can_be_undone(named):
    document, pinned = named.document, named.document.fit
    named.action("Pin this result as the baseline").trigger()
    named.action("Clear the baseline").trigger()
    document.undo_stack.undo()
    assert document.baseline is pinned
    document.undo_stack.undo()
    assert document.baseline is None


def test_a_pin_that_an_undo_releases_is_its_own_entry(named):
    document = named.document
    document.edit(document.recipe.but(seed=5), "the seed")
    named.action("Pin this result as the baseline").trigger()
    document.undo_stack.undo()
    named.wait(lambda: document.baseline)
    assert document.undo_stack.undoText() == "pinning the baseline"


def test_saving_asks_before_it_replaces_another_windows_save(named):
    path = save(named)
    path.write_bytes(theirs := path.read_bytes().replace(b"Young", b"Younger"))
    for answer, is_kept in ("Cancel", True), (REPLACE, False):
        will_answer(named, answer)
        named.action("Save").trigger()
        named.settle()
        assert (path.read_bytes() == theirs) == is_kept


def test_the_side_panel_gives_shares_of_the_labeled_rows_as_the_profile_does(driver):
    driver.open(BOOK + "30,\n" * 10)
    change(driver, lambda recipe: recipe.with_k(2).with_feature("age", multiplier=2.0))
    table = driver.map_tab.legend.table
    driver.wait(lambda: len(driver.cells(table).get("Share", ())) == 2)
    assert driver.cells(table)["Share"] == ["50.0%", "50.0%"]
