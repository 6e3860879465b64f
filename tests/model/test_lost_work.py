"""What was exported, scored or named is never lost without a word."""

from pathlib import Path
from threading import Event

import pandas as pd
import pytest

import stepmeans
from stepmeans.analysis.recipe.recipe import ModelPointSettings
from stepmeans.data.inputs import Input
from stepmeans.files.project.project import open_project, read_project
from stepmeans.files.write.atomic import write_bytes
from stepmeans.library.outputs import Documents, LabelOutput, PointOutput
from stepmeans.model.k_scores import KScores
from stepmeans.model.notices import Notices
from stepmeans.model.saving.exports import Exports
from stepmeans.model.saving.project_file import ProjectFile


@pytest.fixture
def notices(document):
    notices = Notices(document)
    notices.warnings = []
    notices.warned.connect(notices.warnings.append)
    document.jobs.refused.connect(notices.warnings.append)
    return notices


def test_of_two_exports_to_one_path_the_later_wins_however_slow_the_earlier(document, notices, jobs, settle):
    exports, begun, gate = Exports(document, notices), Event(), Event()

    def slow(_):
        write_bytes(Path("a.sql"), b"earlier")
        begun.set()
        gate.wait()
        return []

    exports.write(Path("a.sql"), "the rule", slow)
    begun.wait()
    exports.write(Path("a.sql").absolute(), "the rule", lambda _: write_bytes(Path("a.sql"), b"later") or [])
    gate.set()
    settle()
    jobs.join()
    assert Path("a.sql").read_bytes() == b"later"
    assert {path.name for path in Path().iterdir()} == {"book.csv", "a.sql"}


def test_an_export_waits_for_the_fit_or_says_why_there_is_none(document, notices, settle):
    exports = Exports(document, notices)
    document.change("k", k=6)
    exports.export(LabelOutput(Path("a.csv")), "the labels")
    assert exports.unfinished == [Path("a.csv")]
    settle()
    assert pd.read_csv("a.csv").cluster.max() == 6
    document.change("k", k=5000)
    exports.export(LabelOutput(Path("b.csv")), "the labels")
    settle()
    assert "not done" in notices.warnings[-1] and not exports.unfinished and not Path("b.csv").exists()


@pytest.mark.parametrize("name", ["book.csv", "stress.csv"])
def test_no_export_from_the_window_replaces_the_data_or_a_checked_file(document, notices, settle, name):
    Path("stress.csv").write_bytes(before := Path("book.csv").read_bytes())
    document.change("points", k=20, model_points=ModelPointSettings(checks=(Input.at(Path("stress.csv")),)))
    exports, path = Exports(document, notices), Path(name)
    for output in LabelOutput(path), PointOutput(path), PointOutput(map=path), Documents(sql=path):
        exports.export(output, "it")
        settle()
        assert "is an input file" in notices.warnings.pop()
    assert path.read_bytes() == before


def test_scores_are_saved_and_reach_the_reopened_projects_report(document, notices, settle):
    project, scores = ProjectFile(document, notices), KScores(document)
    project.adopt(None, is_saved=True)
    scores.score([1, 2, 3])
    settle()
    assert project.is_modified
    project.write(Path("a.stepmeans"))
    settle()
    before = repr(scores.scoring)
    document.open(open_project(read_project(Path("a.stepmeans"))))
    assert repr(scores.scoring) == before != "None"
    stepmeans.load("a.stepmeans").export(report="a.html")
    assert "Calinski-Harabasz</th>" in Path("a.html").read_text("utf-8")


@pytest.fixture
def oldest(document, settle):
    """The cluster with the highest mean age, which has been named."""
    document.edit(document.recipe.with_feature("age", multiplier=3.0), "the multiplier")
    settle()
    document.rename(cluster := int(document.fit.centroids()[:, 0].argmax()), "Older drivers")
    return cluster


def test_a_name_comes_off_with_its_feature_and_back_with_it(document, settle, oldest):
    dropped = []
    document.names_dropped.connect(dropped.extend)
    for is_on in False, True:
        document.edit(document.recipe.with_feature("age", enabled=is_on), "the age")
        settle()
        assert ("Older drivers" in document.fit.cluster_names) == is_on
    assert (document.fit.cluster_names[oldest], dropped) == ("Older drivers", ["Older drivers"])


@pytest.mark.parametrize("k", [1, 5, 30])
def test_a_name_comes_back_when_k_does(document, settle, oldest, k):
    for wanted in k, 4:
        document.change("k", k=wanted)
        settle()
    assert document.recipe.cluster_names[oldest] == "Older drivers"


def test_a_name_typed_while_a_setting_is_refused_stays(document, settle):
    document.change("k", k=5000)
    settle()
    assert document.problem
    document.rename(1, "Typed meanwhile")
    settle()
    assert document.fit.cluster_names[1] == "Typed meanwhile" and document.problem
    document.change("k", k=4)
    settle()
    assert document.is_current and document.recipe.cluster_names[1] == "Typed meanwhile"


def test_a_second_save_under_another_name_does_not_drop_the_first(document, notices, settle):
    project = ProjectFile(document, notices)
    document.change("k", k=7)
    project.write(Path("a.stepmeans"))
    project.write(Path("b.stepmeans"))
    settle()
    assert [read_project(Path(f"{name}.stepmeans")).analysis.recipe.k for name in "ab"] == [7, 7]
    assert (project.path, project.is_modified) == (Path("b.stepmeans"), False)
