import csv
import json
import shlex
from pathlib import Path

import pytest

from stepmeans.analysis.fit.fitting import start_at
from stepmeans.analysis.recipe.defaults import default_recipe
from stepmeans.analysis.recipe.editing import edit
from stepmeans.analysis.recipe.parts import Measure
from stepmeans.cli.main import run_command
from stepmeans.core.errors import Refusal
from stepmeans.files.export.command import command_line, repeat_arguments
from stepmeans.files.project.project import Work, read_project, save_project
from stepmeans.files.read.tables import read_pasted, read_table
from tests.portfolios import cluster_numbers, portfolio, varied_fit, varied_recipe, write_rows
from tests.tables import fit_table

ROWS = [(20 + 3 * row, -999 if row == 2 else 1000.5 + 700 * (row % 5)) for row in range(12)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows(tmp_path / "q1.csv", ["age", "value"], ROWS)


@pytest.fixture
def run(capsys):
    def run(line, code=0):
        assert run_command(shlex.split(line)) == code, capsys.readouterr().err
        printed = capsys.readouterr()
        return printed.err if code else json.loads(printed.out) if "--json" in line else printed.out

    return run


def clusters(name):
    with Path(name).open(newline="", encoding="utf-8-sig") as file:
        return [int(row["cluster"]) if row["cluster"] else None for row in csv.DictReader(file)]


def test_apply_reads_as_the_fit_did_and_refits_nothing(run):
    run("fit q1.csv -k 3 --missing -999 --name 1=Low --save a.stepmeans --out fitted.csv")
    Path("q1.csv").unlink()
    Path("q2.csv").write_text(
        "Next quarter\n\nVALUE;Age\n" + "".join(f"{v};{a}\n".replace(".", ",") for a, v in ROWS[:4])
    )
    summary = run("apply a.stepmeans q2.csv --out new.csv --json")
    assert (summary["rows_read"], summary["rows_used"], summary["left_out"]) == (4, 3, {"no value in value": 1})
    labeled = [line.split(";")[2] for line in Path("new.csv").read_text("utf-8-sig").splitlines()[1:]]
    assert labeled == [str(cluster or "") for cluster in clusters("fitted.csv")[:4]]
    assert "1 Low" in run("apply a.stepmeans q2.csv")
    assert run("fit q2.csv --recipe a.stepmeans --json")["rows_used"] == 3


def test_apply_takes_a_stray_cell_in_a_small_batch_for_a_gap(run):
    run("fit q1.csv -k 2 --save a.stepmeans")
    Path("q2.csv").write_text("age,value\n30,pending\n40,2000\n")
    assert run("apply a.stepmeans q2.csv --json")["rows_used"] == 1


def test_apply_keeps_a_level_that_looks_like_a_gap(run):
    Path("zones.csv").write_text("x,zone\n1,NA\n2,EU\n8,AS\n9,1\n")
    run("fit zones.csv -k 2 --features x,zone --save a.stepmeans")
    Path("q2.csv").write_text("x,zone\n1,NA\n9,1\n8,1\n")
    assert run("apply a.stepmeans q2.csv --json")["rows_used"] == 3


def test_apply_keeps_the_chosen_decimal_mark(run):
    Path("eu.csv").write_text("a\tb\n1.250\t1\n2.500\t1\n9.000\t1\n9.500\t1\n")
    run("fit eu.csv -k 2 --decimal comma --save a.stepmeans")
    Path("q2.csv").write_text("a\tb\n9.100\t1\n1.100\t1\n8.000\t1\n")
    assert run("apply a.stepmeans q2.csv --json")["sizes"] == [1, 2]
    Path("q3.csv").write_text("a\tb\n9.100\t1.5\n1.100\t2.25\n")
    assert "--decimal" in run("apply a.stepmeans q3.csv", 2)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--report a.doc", ".html, .pdf or .xlsx"),
        ("--sql q1.csv", "never overwritten"),
        ("--sql a.stepmeans", "the same file"),
        ("--sql a.sql --report a.xlsx --centroids-out c.csv --out o.csv --key-only", "needs the key"),
    ],
)
def test_a_refusal_writes_nothing(run, options, words):
    Path("a.stepmeans").write_text("earlier")
    assert words in run(f"fit q1.csv -k 2 --save a.stepmeans {options}", 2)
    assert sorted(path.name for path in Path().iterdir()) == ["a.stepmeans", "q1.csv"]
    assert Path("a.stepmeans").read_text() == "earlier"


def test_apply_never_overwrites_the_fitted_data(run):
    run("fit q1.csv -k 2 --save a.stepmeans")
    write_rows(Path("q2.csv"), ["age", "value"], ROWS[:3])
    assert "never overwritten" in run("apply a.stepmeans q2.csv --out q1.csv", 2)


@pytest.mark.parametrize("seed", range(10))
def test_the_command_repeats_the_analysis(run, tmp_path, seed):
    order = Measure("claims", "exposure") if seed % 2 else None
    recipe = varied_recipe(seed).but(order_by=order, thorough=seed == 3, restart=seed % 2 or None)
    recipe = recipe.but(cluster_names=("-a 'b'=$c",), key="policy_id", measures=(Measure("claims", "age"),))
    fit = fit_table(portfolio(tmp_path / "my file.csv", seed), recipe)
    program, line = command_line(repeat_arguments(fit.table, recipe), powershell=False).split(" ", 1)
    summary = run(f"{line} --out out.csv --save a.stepmeans --json")
    assert (program, summary["objective"]) == ("stepmeans", fit.run.objective)
    assert clusters("out.csv") == cluster_numbers(fit.labeling())
    repeated = read_project(Path("a.stepmeans")).analysis.recipe
    for part in "enabled", "cluster_names", "key", "measures":
        assert getattr(repeated, part) == getattr(recipe, part)


def test_given_centroids_are_repeated_through_the_project(run, tmp_path):
    fit = varied_fit(tmp_path, 4, k=3)
    fit = fit_table(fit.table, edit(fit.recipe, start=start_at(fit.space, fit.points.values[:3])))
    with pytest.raises(Refusal, match="Save the project first"):
        repeat_arguments(fit.table, fit.recipe)
    save_project(path := tmp_path / "a.stepmeans", Work.of(fit))
    run(shlex.join([*repeat_arguments(fit.table, fit.recipe, path)[1:], "--out", "out.csv"]))
    assert clusters("out.csv") == cluster_numbers(fit.labeling())
    with pytest.raises(Refusal, match="only read files"):
        repeat_arguments(read_pasted("a\tb\n1\t2\n"), fit.recipe)


@pytest.mark.parametrize("options, named", [("", True), ("--measure age", True), ("--multiplier age=0", False)])
def test_names_do_not_outlive_the_settings_that_they_were_given_under(run, options, named):
    run("fit q1.csv -k 2 --name 1=Young --save a.stepmeans")
    assert ("Young" in run(f"fit q1.csv --recipe a.stepmeans {options}")) == named


def test_a_failing_temporary_folder_is_a_plain_refusal(run, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "absent")
    assert "audit.xlsx could not be written" in run("fit q1.csv -k 2 --report audit.xlsx", code=2)
    assert not Path("audit.xlsx").exists()


def test_powershell_gets_its_own_quoting():
    assert command_line(["stepmeans", "-k", "C:\\a b.csv", "x=it’s $5, 'y'"], True) == (
        "stepmeans -k 'C:\\a b.csv' 'x=it’’s $5, ''y'''"
    )


def test_words_that_an_old_powershell_would_spoil_are_passed_verbatim():
    line = command_line(["stepmeans", "a b", "--features", '"x, y",z', "", "C:\\a b\\"], True)
    command = r"""stepmeans 'a b' --features --% "\"x, y\",z" "" "C:\a b\\" """.strip()
    assert line == f"& {{ $PSNativeCommandArgumentPassing = 'Legacy'; {command}\n}}"


def test_a_name_with_a_comma_needs_no_double_quotes(run):
    Path("a.csv").write_text('"paid, net",age\n1,30\n5,41\n9,58\n')
    table = read_table(Path("a.csv"))
    arguments = repeat_arguments(table, default_recipe(table).but(k=2))
    assert '"' not in command_line(arguments, True)
    assert run(shlex.join([*arguments[1:], "--json"]))["features"] == ["paid, net", "age"]
