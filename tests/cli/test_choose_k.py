import json
import shlex

import numpy as np
import pytest
from pytest import approx

from stepmeans.cli.main import run_command
from stepmeans.files.read.tables import read_table


@pytest.fixture
def call(tmp_path, capsys):
    ages = np.random.default_rng(0).normal(size=60) + 20 * (1 + np.arange(60) % 3)
    path = tmp_path / "policies.csv"
    path.write_text(
        "age,years,claims,zone\n" + "".join(f"{a},0.5,{i % 3},{'abc'[i % 3]}\n" for i, a in enumerate(ages))
    )

    def call(command, options):
        code = run_command([command, str(path), "--features", "age", *shlex.split(options)])
        out, error = capsys.readouterr()
        return error if code == 2 else json.loads(out) if "--json" in options else out

    return call


def test_each_score_is_of_the_fit_that_the_fit_command_gives(call):
    found = call("choose-k", "--range 1-5 --seed 3 --restarts 1 --json")
    assert (found["suggestion"]["k"], found["suggestion"]["clear_groups"]) == (3, True)
    assert found["scores"][0]["silhouette"] is None
    fit = call("fit", "-k 5 --seed 3 --restarts 1 --stability --silhouette --json")
    last = found["scores"][-1]
    assert (last["objective"], last["silhouette"]) == (fit["objective"], fit["silhouette"]["mean"])
    assert last["stability"] == min(fit["stability"])


def test_the_readable_table_with_a_step_and_without_resampling(call):
    _, headline, *lines = call("choose-k", "--range 3-7 --step 2 --quick").splitlines()
    assert [line.split()[0] for line in lines[:4]] == ["k", "3", "5", "7"]
    assert "Gap" not in lines[0]
    assert headline.startswith("Suggested: k = 3.")


@pytest.mark.parametrize("span", ["9-2", "0-3", "two", "2.5-4", "2-999999999"])
def test_a_bad_range_is_refused(call, span):
    assert "such as" in call("choose-k", f"--range {span}")


def test_a_profile_and_a_cross_tab(call):
    options = "-k 3 --weight years --profile --measure claims/years --cross-tab zone"
    found = call("fit", options + " --json")
    figures = {(figure["kind"], figure["title"]): figure["values"] for figure in found["profile"]["figures"]}
    assert figures["ratio", "claims / years"] == approx([0, 2, 4, 2])
    assert figures["total", "claims"] == [0, 20, 40, 60]
    assert found["cross_tab"]["adjusted_rand"] == 1
    lines = [line.split() for line in call("fit", options + " --stability").splitlines()]
    assert ["3", "20", "10", "33.3%", "4.000", "2.00"] in [line[:6] for line in lines]
    assert ["1", "0%", "1.00", "Stable"] in lines


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_the_scores_go_out_as_a_table(call, tmp_path, suffix):
    path = tmp_path / f"scores{suffix}"
    scores = call("choose-k", f"--range 1-3 --quick --json --out {shlex.quote(str(path))}")["scores"]
    table = read_table(path)
    assert table.names == list(scores[0])
    assert table.column("objective").numbers.tolist() == approx([score["objective"] for score in scores])
    assert table.column("silhouette").missing().tolist() == [True, False, False]
