"""Shapes that could outgrow the memory end in a result or a refusal, under a cap of 2 GB."""

import json
import os
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps the memory of a process.")

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)
from stepmeans.launch import main
main()
"""


@pytest.fixture
def fit(tmp_path):
    def run(rows, width, options, **more):
        values = np.random.default_rng(0).normal(size=(width, rows)).round(4)
        pyarrow.csv.write_csv(pa.table({f"x{j}": x for j, x in enumerate(values)} | more), tmp_path / "table.csv")
        command = [sys.executable, "-c", CAPPED, "fit", "table.csv", *options.split()]
        settings = os.environ | {"NUMBA_NUM_THREADS": "2"}
        done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
        assert done.returncode in (0, 2) and "Traceback" not in done.stderr, done.stderr
        return done

    return run


def test_a_very_wide_table_gives_a_project_and_json_that_grow_only_with_its_width(fit, tmp_path):
    done = fit(20, 10_000, "-k 3 --json --save wide.stepmeans --out labels.csv")
    assert done.returncode == 0, done.stderr
    assert sum(json.loads(done.stdout)["sizes"]) == 20
    assert max(len(done.stdout), (tmp_path / "wide.stepmeans").stat().st_size) < 1_500 * 10_000


def test_the_json_of_many_columns_holds_every_variance_and_the_leading_loadings(fit):
    pca = json.loads(fit(60, 2_000, "-k 3 --json").stdout)["pca"]
    assert np.shape(pca["loadings"]) == (20, 2_000) and sum(pca["shares"]) == pytest.approx(1)


def test_a_million_rows_with_a_hundred_levels_are_refused_before_the_memory_is_spent(fit):
    levels = pa.array([f"level {number}" for number in range(100)] * 10_000)
    done = fit(1_000_000, 1, "-k 3 --features x0,region --restarts 1", region=levels)
    assert done.returncode == 0 or "GB more memory" in done.stderr


def test_every_step_of_many_clusters_is_written(fit):
    summary = json.loads(fit(10_000, 4, "-k 2000 --restarts 1 --steps --json").stdout)
    assert len(summary["steps"]) == 2 * summary["iterations"] - 1
    assert summary["steps"][-1]["centroids"] == summary["centroids"]


def test_the_stability_of_the_most_clusters_is_refused(fit):
    done = fit(12_000, 2, "-k 10000 --restarts 1 --stability")
    assert done.returncode == 2 and "Stability" in done.stderr
