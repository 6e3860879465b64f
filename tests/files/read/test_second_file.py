"""A second table that was saved in another way than the first."""

import pytest

from stepmeans.analysis.fit.applying import apply_rule
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.fit.rule import rule_of
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.data.import_choices import UNCHOSEN, ImportChoices
from stepmeans.data.keys import match_rows
from stepmeans.files.export.centroids import read_centroids
from stepmeans.files.read.beside import read_beside
from stepmeans.files.read.errors import Ambiguous
from stepmeans.files.read.tables import read_pasted, read_table
from tests.files.read.test_typed_files import workbook

RECIPE = Recipe((Feature("level", category=True),), k=2)


def written(name, cells):
    return read_pasted(f"{name}\tx\n" + "".join(f"{cell}\t7\n" for cell in cells))


@pytest.mark.parametrize(
    "fitted, new",
    [(("1.5", "2.5"), ("1,5", "2,50")), (("1,5", "2"), ("1.5", "2.0")), (("false", "true"), ("FALSE", "TRUE"))],
)
def test_codes_match_however_they_are_written(tmp_path, fitted, new):
    fit = make_fit(written("level", fitted), RECIPE)
    applied = apply_rule(rule_of(fit), written("level", new))
    assert (applied.unseen, applied.labeling.labels.tolist()) == ({}, fit.run.labels.tolist())

    (tmp_path / "start.csv").write_text(f"level;x\n{new[0]};1\n{new[1]};2\n")
    assert read_centroids(tmp_path / "start.csv", fit.table, RECIPE)[f"level: {fitted[1]}"] == (0, 1)


def test_a_level_in_another_letter_case_is_named_as_such():
    rule = rule_of(make_fit(written("level", ["North", "South"]), RECIPE))
    assert "the fit has “South”" in apply_rule(rule, written("level", ["SOUTH", "North"])).notes[0]


def test_shares_are_found_in_any_letter_case(tmp_path):
    (tmp_path / "start.csv").write_text("level:north,Level: South\n1,0\n0,1\n")
    found = read_centroids(tmp_path / "start.csv", written("level", ["North", "South"]), RECIPE)
    assert found == {"level: North": (1, 0), "level: South": (0, 1)}


def test_keys_match_as_r_and_databases_write_them():
    portfolio = written("id", ["100000", "731", "12000000", "123457000000"])
    other = written("id", ["1.23457E+11", "1.2e+07", "731.0000", "1e+05"])
    assert match_rows(portfolio, other, "id").rows.tolist() == [3, 2, 1, -1]


def test_semicolons_do_not_inherit_a_decimal_point(tmp_path):
    (tmp_path / "pv.csv").write_text("id;pv\n1;2.034\n2;950\n")
    with pytest.raises(Ambiguous, match="thousands mark"):
        read_beside(tmp_path / "pv.csv", UNCHOSEN, read_pasted("id,age\n1,30\n2,40\n"))
    assert (
        read_beside(tmp_path / "pv.csv", UNCHOSEN, read_pasted("id;age\n1;30,5\n2;40\n")).column("pv").numbers[0]
        == 2034
    )


def test_own_choices_come_first_and_markers_carry_over(tmp_path):
    (tmp_path / "pv.csv").write_text("id;pv\n1;2.034\n2;-1\n3;-2\n")
    main = read_pasted("id;age\n1;30,5\n2;40\n", ImportChoices(missing=("-1",)))
    column = read_beside(tmp_path / "pv.csv", ImportChoices(decimal=".", missing=("-2",)), main).column("pv")
    assert (column.numbers[0], column.missing().tolist()) == (2.034, [False, True, True])


def test_a_workbook_is_read_on_the_sheet_of_the_main_table(tmp_path):
    first, second = [["pv"], [1], [2]], [["pv"], [7]]
    main = read_table(workbook(tmp_path / "base.xlsx", Inputs=first, Results=second), ImportChoices(sheet="2"))
    path = tmp_path / "stress.xlsx"
    assert read_beside(workbook(path, Inputs=first, RESULTS=second), UNCHOSEN, main).numbers("pv").tolist() == [7]
    assert read_beside(workbook(path, Only=second), UNCHOSEN, main).choices.sheet == "Only"
    with pytest.raises(Ambiguous) as caught:
        read_beside(workbook(path, Up=first, Down=second), UNCHOSEN, main)
    assert caught.value.choice == "sheet"
    assert read_beside(path, ImportChoices(sheet="Down"), main).row_count == 1


def test_errors_and_stray_words_are_told_from_gaps(tmp_path):
    cells = [1.5, "#VALUE!", "NA", 2, "pending", None, 3, "#N/A", 4]
    path = workbook(tmp_path / "book.xlsx", Data=[["pv", "x"], *([cell, 7] for cell in cells)])
    for table in read_table(path), written("pv", [cell or "" for cell in cells]):
        assert [column.unreadable.tolist() for column in table.columns] == [[1, 4, 7], []]
