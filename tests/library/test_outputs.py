"""No input is ever replaced, and of one request either every file appears or none."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import stepmeans
from stepmeans.files.export.labels import export_labels

TABLES = "book.csv", "earlier.csv", "joined.csv", "checked.csv", "rows.csv", "start.csv"


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.fixture
def inputs(book):
    for name in "earlier.csv", "checked.csv", "rows.csv":
        book.to_csv(name, index=False)
    book[["policy_id"]].assign(bonus=book.power % 7).to_csv("joined.csv", index=False)
    stepmeans.fit("earlier.csv", 5, features=["age"], save="earlier.stepmeans", centroids_out="start.csv")
    return {
        "recipe": "earlier.stepmeans",
        "join": {"policy_id": "joined.csv"},
        "check": "checked.csv",
        "rows_from": "rows.csv",
        "centroids": "start.csv",
        "out": "points.csv",
    }


@pytest.mark.parametrize("output", ["out", "map", "centroids_out", "loadings_out", "sql"])
def test_no_output_replaces_an_input_by_any_name(inputs, output):
    for name in TABLES:
        os.link(name, f"link to {name}")
    before = contents()
    for name in TABLES:
        for target in name, f"link to {name}", Path("..", Path.cwd().name, name):
            with pytest.raises(stepmeans.Refusal, match="is an input file"):
                stepmeans.compress("book.csv", **inputs | {output: target})
    assert contents() == before


def test_a_later_export_and_apply_protect_the_same_inputs(inputs):
    result = stepmeans.compress("book.csv", save="a.stepmeans", **inputs)
    before, saved = contents(), stepmeans.load("a.stepmeans")
    for name in "book.csv", "joined.csv", "checked.csv":
        for source in result, saved:
            with pytest.raises(stepmeans.Refusal, match="is an input file"):
                source.export(map=name)
            with pytest.raises(stepmeans.Refusal, match="is an input file"):
                source.apply("rows.csv", out=name)
    with pytest.raises(stepmeans.Refusal, match="is an input file"):
        stepmeans.choose_k("book.csv", recipe="earlier.stepmeans", out="earlier.csv")
    assert contents() == before


def test_labels_never_replace_a_file_that_their_rows_were_joined_with(inputs):
    """The window exports new rows so, and their joined files are not among those of the open work."""
    labeling = stepmeans.fit("book.csv", 2, join=inputs["join"]).fit.labeling()
    with pytest.raises(stepmeans.Refusal, match="is an input file"):
        export_labels(labeling, Path("joined.csv"))


@pytest.mark.parametrize("name", ["other.stepmeans", "renamed.sql"])
def test_no_export_replaces_a_project(book, name):
    (result := stepmeans.fit("book.csv", 2)).save("other.stepmeans")
    Path("other.stepmeans").rename(name)
    before = contents()
    with pytest.raises(stepmeans.Refusal, match="project"):
        result.export(sql=name)
    assert contents() == before


@pytest.mark.parametrize("failing", ["a.sql", "c.csv", "labels.csv"])
def test_a_file_that_cannot_take_its_name_leaves_all_as_they_were(book, monkeypatch, failing):
    for name in "a.sql", "labels.csv":
        Path(name).write_text("earlier")
    before, replace = contents(), Path.replace

    def refuse_one(source, target):
        if target.name == failing:
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refuse_one)
    with pytest.raises(stepmeans.Refusal, match=f"{failing} could not be written.*Nothing was changed"):
        stepmeans.fit("book.csv", 2, sql="a.sql", centroids_out="c.csv", out="labels.csv")
    assert contents() == before


@pytest.mark.skipif(not hasattr(os, "chown"), reason="Windows has no such owners")
def test_a_replaced_file_keeps_its_owner_group_and_mode(book):
    (path := Path("labels.csv")).write_text("earlier")
    path.chmod(0o640)
    owner, group = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), [os.getegid(), *os.getgroups()][-1])
    os.chown(path, owner, group)
    stepmeans.fit("book.csv", 2, out=path)
    assert (path.stat().st_uid, path.stat().st_gid, path.stat().st_mode & 0o777) == (owner, group, 0o640)
    assert "cluster" in path.read_text()


HALTED_EXPORT = """
import os, sys, threading
from stepmeans.cli.main import run_command
os.fsync = lambda _: (print("halted", flush=True), threading.Event().wait())
sys.exit(run_command("fit book.csv -k 2 --out labels.csv".split()))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot ask a process to stop")
@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_a_stopped_export_leaves_nothing_behind_once_the_next_has_run(book, how):
    with subprocess.Popen([sys.executable, "-c", HALTED_EXPORT], stdout=subprocess.PIPE, text=True) as export:
        assert export.stdout.readline() == "halted\n"
        getattr(export, how)()
    assert len(contents()) == (1 if how == "terminate" else 2)
    stepmeans.fit("book.csv", 2, sql="a.sql")
    assert set(contents()) == {"book.csv", "a.sql"}


def test_export_takes_only_what_names_or_shapes_a_file(book):
    result = stepmeans.fit(book, 2)
    with pytest.raises(stepmeans.InvalidSetting, match="no setting “k”"):
        result.export(out="labels.csv", k=5)
    result.export(out="labels.csv", key_only=True, key="policy_id")
    assert Path("labels.csv").read_text("utf-8-sig").splitlines()[0] == "policy_id,cluster"
