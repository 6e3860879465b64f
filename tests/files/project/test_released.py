"""Projects that release 0.1.0 saved, on synthetic data. `labels.json` has the labels that it gave."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import stepmeans

RELEASED = Path(__file__).parent / "projects/released"
LABELS = json.loads((RELEASED / "labels.json").read_text())


@pytest.fixture(autouse=True)
def copies(tmp_path, monkeypatch):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def written(labels):
    return " ".join("-" if pd.isna(label) else str(label) for label in labels)


def before_and_after_saving(name):
    yield (migrated := stepmeans.load(f"{name}.stepmeans"))
    migrated.save("again.stepmeans")
    yield stepmeans.load("again.stepmeans")


@pytest.mark.parametrize("name", sorted(LABELS.keys() - {"points"}))
def test_it_opens_and_applies_with_its_labels_and_keeps_them_in_the_new_format(name):
    """`misread` was fitted with a totals row and -999 as data, which today's reader would not do unasked."""
    old = json.loads(Path(f"{name}.stepmeans").read_text("utf-8"))
    for result in before_and_after_saving(name):
        assert written(result.labels) == LABELS[name]
        assert written(result.apply(old["data"]["name"]).labels) == LABELS[name]
        assert result.fit.run.objective == pytest.approx(old["analysis"]["fit"]["objective"], rel=1e-12)
        assert list(result.recipe.cluster_names) == old["analysis"]["recipe"]["notes"]["cluster_names"]
        assert (result.work.baseline is None) == (old["baseline"] is None)


def test_segmented_model_points_keep_their_rows_and_factors():
    """That release also kept a second clustering, which ignored the segments. It is gone."""
    old = json.loads(Path("points.stepmeans").read_text("utf-8"))["analysis"]["model_points"]
    for result in before_and_after_saving("points"):
        assert (result.points.index.tolist(), result.points.scale_factor.tolist()) == (old["rows"], old["factors"])
        assert result.labels[old["rows"]].tolist() == list(range(1, len(old["rows"]) + 1))
        assert result.apply("motor.csv").labels.equals(result.labels)
