import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stepmeans


def run_script(text, **environment):
    """In a process that has none of the tests' or the launcher's settings."""
    unset = ("OPENBLAS_NUM_THREADS", "QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")
    own = {name: value for name, value in os.environ.items() if name not in unset} | environment
    own["XDG_CONFIG_HOME"] = str(Path.cwd())
    done = subprocess.run([sys.executable, "-c", text], capture_output=True, text=True, env=own, timeout=280)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    return done.stdout


def test_whatever_goes_by_row_is_on_the_callers_index(book):
    book = book.set_index(["sex", "zone"])
    book.iloc[7, book.columns.get_loc("value")] = np.nan
    result = stepmeans.fit(book, 3)
    for answer in result.labels, result.distances, result.scores, result.apply(book).labels:
        assert answer.index.equals(book.index)
    assert np.flatnonzero(result.labels.isna()).tolist() == [7]
    assert result.left_out.to_dict() == {book.index[7]: "no value in value"}


def test_neither_side_can_change_the_others_data(book):
    before = book.copy()
    settings = {"formulas": {"half": "value / 2"}, "log": "value", "fill": {"age": "mean"}, "where": "age > 20"}
    result = stepmeans.fit(book, 3, **settings)
    result.apply(book), stepmeans.compress(book, 20, check=book), stepmeans.choose_k(book, range=(2, 3), quick=True)
    pd.testing.assert_frame_equal(book, before)
    assert book.attrs == {}

    answers = result.profile(), result.steps.copy(), result.centroids.copy(), result.labels.copy()
    book.loc[:, "value"] = 0.0
    for scribbled in result.steps, result.centroids:
        scribbled.iloc[:, -1] = 0.0
    assert all(
        map(lambda a, b: a.equals(b), answers, (result.profile(), result.steps, result.centroids, result.labels))
    )


PROCESS = """
import gc, logging, os, random, signal, sys, warnings
import numpy as np, pandas as pd, scipy.linalg, scipy.sparse, scipy.special, threadpoolctl

def state():
    return {
        "collecting": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "threads": {pool["filepath"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()
                    if pool["user_api"] == "blas"},
        "interpreter": (sys.getswitchinterval(), sys.excepthook, sys.stdout, sys.stdout.encoding, os.getcwd()),
        # On Windows, PySide6 puts its own folder on the PATH.
        "environment": {name: value for name, value in os.environ.items() if (os.name, name) != ("nt", "PATH")},
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "numbers": (np.geterr(), np.get_printoptions(), str(np.random.get_state()), random.getstate()),
        "logging": list(logging.root.handlers),
    }

def assert_unchanged():
    assert not (changed := [part for part, value in state().items() if value != before[part]]), changed

before = state()
import stepmeans
"""


def test_the_library_leaves_the_process_as_it_found_it_and_loads_no_qt(book):
    script = """
result = stepmeans.fit(pd.read_csv("book.csv"), 3, holdout=0.3, out="a.xlsx", sql="a.sql", save="a.stepmeans")
result.stability(), result.silhouette(), result._repr_html_(), repr(result), result.export(report="audit.xlsx")
stepmeans.load("a.stepmeans").apply("book.csv")
stepmeans.compress("book.csv", 20), stepmeans.choose_k("book.csv", range=(2, 3))
assert_unchanged()
assert not [name for name in sys.modules if name.startswith(("PySide6", "pyqtgraph"))]
"""
    run_script(PROCESS + script)


def test_the_library_gives_the_commands_digits_without_the_launcher():
    pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 60))).add_prefix("x").to_csv("wide.csv", index=False)
    library = "import json, stepmeans; print(json.dumps(stepmeans.compress('wide.csv', 150, restarts=1).summary()))"
    arguments = ["compress", "wide.csv", "-k", "150", "--restarts", "1", "--json"]
    command = f"import sys; from stepmeans.launch import main; sys.argv[1:] = {arguments}; main()"
    assert json.loads(run_script(library)) == json.loads(run_script(command))


WATCHING = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
application, seen = QApplication.instance() or QApplication([]), []
result = stepmeans.fit(pd.read_csv("book.csv"), 3, names={1: "Mine"})

def close_once_shown():
    for window in application.topLevelWidgets():
        if window.isVisible() and getattr(window, "workbench", None) and (fit := window.workbench.document.fit):
            seen.append((fit.run is result.fit.run, fit.cluster_names[0]))
            window.close()

timer = QTimer(interval=20)
timer.timeout.connect(close_once_shown)
timer.start()
"""


def test_show_holds_a_script_until_the_window_closes_and_can_be_called_again(book):
    script = """
result.export(report="a.html")
stepmeans.show(result), stepmeans.show(result)
assert seen == [(True, "Mine")] * 2, seen
assert_unchanged()
"""
    run_script(PROCESS + WATCHING + script, QT_QPA_PLATFORM="offscreen")


def test_show_returns_at_once_where_qt_already_runs_as_in_a_notebook(book):
    script = """
def cell():
    stepmeans.show(result)
    seen.append("returned")

QTimer.singleShot(0, cell)
application.exec()
assert seen == ["returned", (True, "Mine")], seen
assert_unchanged()
"""
    run_script(PROCESS + WATCHING + script, QT_QPA_PLATFORM="offscreen")


def test_a_notebook_gets_tables_in_which_text_stays_text(book):
    book = book.rename(columns={"age": "<b>age</b>"})
    result = stepmeans.fit(book, 3, names={1: "<script>"})
    others = result.apply(book), stepmeans.compress(book, 9), stepmeans.choose_k(book, range=(2, 3), quick=True)
    for answer in result, *others:
        page = answer._repr_html_()
        assert "<table" in page and "<script" not in page and "<b>age" not in page and "<style" not in page
    assert "&lt;b&gt;age" in result._repr_html_()
    assert len(stepmeans.fit(book, 250, restarts=1)._repr_html_()) < 100_000


def test_a_result_can_be_sent_to_another_process(book):
    result = stepmeans.fit(book, 3)
    again = pickle.loads(pickle.dumps(result))
    assert again.labels.equals(result.labels) and repr(again) == repr(result)


def test_a_project_of_a_frame_applies_alone_and_reopens_on_that_frame(book):
    result = stepmeans.fit(book, 3, save="a.stepmeans")
    alone = stepmeans.load("a.stepmeans")
    assert alone.apply(book[::2]).labels.equals(result.labels[::2])
    pd.testing.assert_frame_equal(alone.centroids, result.centroids)
    assert stepmeans.load("a.stepmeans", book).labels.equals(result.labels)
    with pytest.raises(ValueError, match="has changed"):
        stepmeans.load("a.stepmeans", book[1:]).profile()


def test_python_values_mean_what_they_look_like(book, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(Path.cwd()))
    result = stepmeans.fit("~/book.csv", 2, features=book.columns[1:3], names=["age<=40", "age>40"], out="~/a.csv")
    assert set(pd.read_csv("a.csv").cluster_name) == {"age<=40", "age>40"}
    again = stepmeans.fit(book, features=["age", "value"], centroids=result.centroids)
    assert again.labels.tolist() == result.labels.tolist()
    assert stepmeans.choose_k(book, range=np.arange(2, 7, 2), quick=True).scores.index.tolist() == [2, 4, 6]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"features": ["agee"]}, "Did you mean “age”"),
        ({"features": []}, "No feature is switched on"),
        ({"wieght": "exposure"}, "Did you mean “weight”"),
        ({"weight": np.ones(300)}, "takes no array"),
        ({"multiplier": {"age": 2}, "multipliers": {"value": 2}}, "only one of"),
        ({"out": 5}, "path of a file"),
        ({"restarts": 2.5}, "not a whole number"),
    ],
)
def test_a_refusal_is_a_value_error_with_the_remedy(book, settings, words):
    with pytest.raises(ValueError, match=words):
        stepmeans.fit(book, 3, **settings)


def test_long_work_reports_and_can_be_canceled(book):
    stages = []
    progress = stepmeans.Progress(lambda stage, _: (stages.append(stage), stage == "Clustering" and progress.cancel()))
    with pytest.raises(stepmeans.Canceled):
        stepmeans.fit(book, 3, out="labels.csv", progress=progress)
    assert "Reading" in stages and not Path("labels.csv").exists()
