"""A second table that was saved in another way than the first."""

import pytest

from stepmeans.analysis.fit.applying import apply_rule
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.fit.rule import rule_of
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.core.errors import Refusal
from stepmeans.data.keys import match_rows
from stepmeans.files.export.centroids import read_centroids
from stepmeans.files.export.model_points import read_beside
from stepmeans.files.read.tables import read_pasted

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
    with pytest.raises(Refusal, match="thousands mark"):
        read_beside(tmp_path / "pv.csv", read_pasted("id,age\n1,30\n2,40\n"))
    assert read_beside(tmp_path / "pv.csv", read_pasted("id;age\n1;30,5\n2;40\n")).column("pv").numbers[0] == 2034
