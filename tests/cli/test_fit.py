import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from stepmeans.cli.main import run_command

MAIN = str(Path(__file__).parents[2] / "main.py")


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(
        'policy_id,Loss,"km/h, top",years\n007,0,5,1\n008,2,5,1\n009,8,9,1\n010,10,7,3\n011,,1,1\n'
    )

    def call(arguments):
        code = run_command(shlex.split(arguments))
        return code, *capsys.readouterr()

    return call


def test_labels_and_summary(call):
    code, out, _ = call("fit rows.csv -k 2 --features ' loss' --weight years --out out.csv --json --steps --explain 1")
    summary = json.loads(out)
    assert (code, summary["rows_read"], summary["rows_used"], summary["features"]) == (0, 5, 4, ["Loss"])
    assert_allclose(summary["centroids"], [[1], [9.5]])
    assert (summary["steps"][-1]["objective"], summary["explanation"]["cluster"]) == (summary["objective"], 1)
    lines = Path("out.csv").read_text("utf-8-sig").splitlines()
    assert lines[1].startswith("007,0,5,1,1,")
    assert lines[5] == "011,,1,1,,,no value in Loss"


def test_the_readable_summary(call):
    _, out, _ = call("fit rows.csv -k 2 --multiplier Loss=1.5 --name 1=Low --steps --explain 2")
    for text in "4 of 5 rows used", "2.25", "1 Low", "Row 2 is in cluster 1", "“policy_id” is not a feature":
        assert text in out


def test_names_may_hold_commas_and_slashes(call):
    _, out, _ = call("""fit rows.csv -k 2 --ratio 'r=km/h, top/years' --features '"km/h, top",r' --json""")
    assert json.loads(out)["features"] == ["km/h, top", "r"]


def test_exported_centroids_start_a_run_that_is_already_converged(call):
    options = "--features Loss,years --floor Loss=1 --log Loss --json"
    first = json.loads(call(f"fit rows.csv -k 2 --centroids-out c.csv {options}")[1])
    again = json.loads(call(f"fit rows.csv --centroids c.csv --steps {options}")[1])
    assert again["steps"][0]["objective"] == pytest.approx(first["objective"])


@pytest.mark.parametrize(
    "options, words",
    [
        ("", "-k 4"),
        ("-k 0", "from 1 to"),
        ("-k 2 --multiplier lose=2", "Did you mean “Loss”"),
        ("-k 2 --multiplier Loss=1,5", "decimal point"),
        ("-k 2 --multiplier Loss", "NAME=VALUE"),
        ("-k 2 --multiplier policy_id=2", "not a feature"),
        ("-k 2 --features Loss,loss", "twice"),
        ("-k 2 --explain 5", "left out"),
        ("-k 3 --assignment years", "2 groups"),
        ("-k 2 --key-only", "--key COLUMN"),
        ("--assignment years --restart 2", "no restarts"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(call, options, words):
    code, out, error = call(f"fit rows.csv {options} --out out.csv")
    assert (code, out, Path("out.csv").exists()) == (2, "", False)
    assert words in error


def test_an_option_of_the_labeled_table_needs_that_table(call):
    code, _, error = call("fit rows.csv -k 2 --scores")
    assert (code, "add --out" in error) == (2, True)


def test_fit_loads_neither_qt_nor_pandas(call):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", MAIN, "fit", "rows.csv", "-k", "2"], capture_output=True, encoding="utf-8"
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "numba" in loaded, loaded & {"PySide6", "pandas"}) == (0, True, set())


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display")
def test_with_no_display_the_window_points_to_the_command():
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    done = subprocess.run([sys.executable, MAIN], env=bare, capture_output=True, text=True)
    assert (done.returncode, "stepmeans fit" in done.stderr) == (2, True)


@pytest.mark.parametrize("command", ["choose-k rows.csv --range 2 --quick", "compress rows.csv -k 2 --segment years"])
def test_every_command_names_the_columns_that_it_set_aside(call, command):
    assert "“policy_id” is not a feature" in call(command)[1]


def test_a_name_matches_however_its_accents_and_spaces_are_typed(call):
    Path("mac.csv").write_text("Pra\u0308mie netto\n1.5\n2\n9\n", "utf-8")
    assert json.loads(call("fit mac.csv -k 2 --features 'prämie  netto' --json")[1])["sizes"] == [2, 1]


def test_a_better_optimum_keeps_the_order_of_given_centroids(call):
    Path("line.csv").write_text("x\n" + "".join(f"{c + d}\n" for c in (0, 100, 200, 300, 1000) for d in (0, 1, 2)))
    Path("start.csv").write_text("x\n1000\n1002\n250\n101\n1\n")
    centroids = json.loads(call("fit line.csv --centroids start.csv --thorough --json")[1])["centroids"]
    assert_allclose([centroids[place] for place in (0, 3, 4)], [[1001], [101], [1]])


def test_numbering_by_the_row_weight_follows_its_mean_in_the_profile(call):
    Path("weights.csv").write_text("x,years\n0,1\n1,1\n2,7\n50,4\n51,4\n")
    out = call("fit weights.csv -k 2 --features x --weight years --order-by years --measure years --json")[1]
    assert json.loads(out)["profile"]["figures"][3]["values"][:2] == [3, 4]
