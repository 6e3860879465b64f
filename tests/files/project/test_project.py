import json
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import pytest

import stepmeans
from stepmeans.analysis.fit import preparation, standardizing
from stepmeans.analysis.fit.applying import apply_rule
from stepmeans.analysis.model_points.saved import model_points
from stepmeans.analysis.recipe.parts import Measure
from stepmeans.analysis.recipe.recipe import Feature, ModelPointSettings, Recipe
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET
from stepmeans.core.starts import search
from stepmeans.data.inputs import Input
from stepmeans.files.export.json_text import json_pieces
from stepmeans.files.project import file_format
from stepmeans.files.project.project import (
    DataChanged,
    DataMissing,
    Work,
    open_project,
    project_rule,
    read_project,
    save_project,
)
from stepmeans.files.project.reusing import reused_recipe
from stepmeans.files.project.sources import Sources
from stepmeans.files.read.tables import read_pasted, read_table
from stepmeans.library.keywords import Questions
from stepmeans.library.summaries import fit_summary
from tests.portfolios import cluster_numbers, portfolio, varied_fit, varied_recipe, write_rows
from tests.tables import fit_table

FIXTURES = Path(__file__).parent / "projects"


@pytest.fixture
def saved(tmp_path):
    fit = varied_fit(tmp_path, 1, k=3)
    save_project(tmp_path / "a.stepmeans", Work.of(fit))
    return tmp_path / "a.stepmeans", fit


def everything(fit):
    """An earlier step's objective is a sum in the order of the clusters before they were numbered, so it is rounded."""
    summary = json.loads("".join(json_pieces(fit_summary(fit, Questions(steps=True), QUIET).plain())))
    rounded = "objective", "within_cluster_variation"
    steps = [step | {key: f"{step[key]:.10g}" for key in rounded} for step in summary.pop("steps")]
    labels = [fit.labels(step).tolist() for step in range(fit.run.step_count)]
    return msgspec.json.encode([fit.recipe, summary, steps, labels, fit.rows.tolist()])


@pytest.mark.parametrize("seed", range(16))
def test_reopening_gives_the_same_steps_without_learning_or_searching(tmp_path, seed, monkeypatch):
    fit = varied_fit(tmp_path, seed)
    baseline = fit_table(fit.table, varied_recipe(seed + 100))
    save_project(tmp_path / "a.stepmeans", Work.of(fit, baseline))
    monkeypatch.delattr(search, "run_restart")
    monkeypatch.delattr(preparation, "drawn")
    monkeypatch.delattr(standardizing, "scaling")
    work = open_project(read_project(tmp_path / "a.stepmeans"))
    assert everything(work.fit) == everything(fit)
    assert everything(work.baseline) == everything(baseline)
    assert work.baseline.table.as_read is work.fit.table.as_read
    assert np.array_equal(work.fit.prepared.held_out, fit.prepared.held_out)


def test_version_1_still_opens():
    work = open_project(read_project(FIXTURES / "version-1.stepmeans"))
    expected = json.loads((FIXTURES / "version-1-results.json").read_text())
    assert cluster_numbers(work.fit.labeling()) == expected["clusters"]
    assert work.fit.run.objectives.tolist() == pytest.approx(expected["objectives"], rel=1e-12)
    assert cluster_numbers(work.baseline.labeling()) == expected["baseline"]
    assert model_points(work.fit).rows.tolist() == expected["model_points"]
    assert work.fit.cluster_names == ("Young", "", "Été")
    assert work.sources.table.choices.released
    assert work.recipe.feature("age").reason == "Chosen, with “care”"
    applied = apply_rule(project_rule(read_project(FIXTURES / "version-1.stepmeans")), work.sources.table)
    assert cluster_numbers(applied.labeling) == expected["clusters"]


@pytest.mark.parametrize("name", ["version-2", "version-2-territories"])
def test_version_2_still_opens_and_applies(name):
    expected = json.loads((FIXTURES / "version-2-results.json").read_text())[name]
    result = stepmeans.load(FIXTURES / f"{name}.stepmeans")
    for labeled in result, result.apply(FIXTURES / "policies.csv"):
        assert labeled.labels.fillna(0).tolist() == expected["clusters"]
    assert result.fit.run.objectives.tolist() == pytest.approx(expected["objectives"], rel=1e-12)
    if result.recipe.model_points:
        assert result.points.scale_factor.tolist() == expected["factors"]
        assert cluster_numbers(result.work.baseline.labeling()) == expected["baseline"]
        assert [score.k for score in result.work.scoring.scores] == [2, 3]


def shape(kind):
    """Field names, types and defaults, with no class names: they are not in the file."""
    match kind:
        case msgspec.inspect.StructType():
            return {
                field.encode_name: shape(field.type)
                if field.required or isinstance(field.default, msgspec.Struct | msgspec.inspect.NODEFAULT.__class__)
                else [shape(field.type), msgspec.to_builtins(field.default)]
                for field in kind.fields
            }
        case msgspec.inspect.UnionType():
            return {"one of": [shape(part) for part in kind.types]}
        case msgspec.inspect.VarTupleType():
            return {"list of": shape(kind.item_type)}
        case msgspec.inspect.TupleType():
            return [shape(part) for part in kind.item_types]
        case msgspec.inspect.Metadata():
            return shape(kind.type)
        case msgspec.inspect.DictType():
            return {"by name": shape(kind.value_type)}
        case msgspec.inspect.LiteralType():
            return " | ".join(sorted(kind.values))
    return type(kind).__name__.removesuffix("Type").lower()


def written_shape():
    whole = json.loads(json.dumps(shape(msgspec.inspect.type_info(file_format.Project))))
    assert whole.pop("baseline")[0]["one of"][0] == whole["analysis"]
    return whole


def test_the_written_shape_is_that_of_its_version():
    """If this fails, raise VERSION, add an upgrade and new fixtures, and leave the old fixtures as they are."""
    assert written_shape() == json.loads((FIXTURES / f"version-{file_format.VERSION}-shape.json").read_text())


def test_the_file_is_plain_and_its_path_relative(saved):
    text = saved[0].read_text("utf-8")
    body = json.loads(text)
    assert (body["format_version"], body["data"]["path"]) == (2, "portfolio 1.csv")
    assert body["data"]["sha256"] == saved[1].table.sha256
    assert "“care”" in text and "app." not in text and "Recipe" not in text and str(saved[0].parent) not in text


def test_pasted_cells_are_kept_inside(tmp_path):
    fit = fit_table(read_pasted("a\tb\r\n1\t2\r\n3\t5\r\n9\t9\r\n"), Recipe((Feature("a"), Feature("b")), k=2))
    save_project(tmp_path / "a.stepmeans", Work.of(fit))
    assert everything(open_project(read_project(tmp_path / "a.stepmeans")).fit) == everything(fit)


def test_a_folder_moves_whole_with_its_checks(tmp_path):
    for name in "old/data", "old/projects":
        (tmp_path / name).mkdir(parents=True)
    points = ModelPointSettings(checks=(Input.at(tmp_path / "old/data/stress.csv"),), totals=("claims",))
    fit = fit_table(portfolio(tmp_path / "old/data/a.csv"), varied_recipe(0, 3).but(model_points=points))
    save_project(tmp_path / "old/projects/a.stepmeans", Work.of(fit))
    (tmp_path / "old").rename(tmp_path / "new")
    work = open_project(read_project(tmp_path / "new/projects/a.stepmeans"))
    assert work.sources.table.path == tmp_path / "new/data/a.csv"
    assert work.recipe.model_points.checks == (Input.at(tmp_path / "new/data/stress.csv"),)


def test_moved_data_is_found_beside_the_project_or_located(tmp_path):
    (tmp_path / "data").mkdir()
    fit = varied_fit(tmp_path / "data", 2)
    save_project(path := tmp_path / "a.stepmeans", Work.of(fit))
    beside = Path(shutil.move(fit.table.path, tmp_path))
    assert open_project(read_project(path)).sources.table.path == beside
    renamed = beside.rename(tmp_path / "renamed.csv")
    with pytest.raises(DataMissing, match=r"portfolio 2\.csv"):
        open_project(read_project(path))
    assert everything(open_project(read_project(path), data=renamed).fit) == everything(fit)


def test_changed_data_is_said_to_have_changed(saved):
    path, fit = saved
    portfolio(fit.table.path, seed=5, size=90)
    with pytest.raises(DataChanged, match=r"has changed.*120 rows, and now there are 90") as change:
        open_project(read_project(path))
    assert np.nanmin(change.value.table.column("Sum insured").numbers) > 0  # -999 still marks a gap.


def test_other_labels_than_the_saved_ones_are_never_passed_off_as_them(saved):
    path, _ = saved
    path.write_text(path.read_text("utf-8").replace('"-999"', '"-1"'), "utf-8")
    with pytest.raises(DataChanged, match="no longer leads to the saved clusters"):
        open_project(read_project(path))


def edited(change):
    def edit(text):
        body = json.loads(text)
        change(body)
        return json.dumps(body)

    return edit


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "not a Stepmeans project"),
        (lambda text: "a,b\n1,2\n", "not a Stepmeans project"),
        (lambda text: "[" * 100_000, "not a Stepmeans project"),
        (lambda text: text.replace('"holdout": ', '"holdout": NaN, "x": '), "damaged"),
        (edited(lambda body: body.update(format_version=3, novelty=1)), "newer Stepmeans"),
        (edited(lambda body: body.update(format_version="1")), "no format version"),
        (edited(lambda body: body.pop("data")), "missing or wrong"),
        (edited(lambda body: body["analysis"]["recipe"].update(scale="other")), "missing or wrong"),
        (edited(lambda body: body["analysis"]["fit"]["centroids"][0].__setitem__(0, 0.5)), "numbers have changed"),
        (edited(lambda body: body["analysis"]["recipe"]["features"][0].update(multiplier=9)), "not those of its fit"),
        (edited(lambda body: body["analysis"]["recipe"].update(k=7)), "not those of its fit"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(saved, damage, words):
    path, _ = saved
    path.write_text(damage(path.read_text("utf-8")), "utf-8")
    with pytest.raises(Refusal, match=words):
        read_project(path)


def test_an_editor_may_change_the_layout(saved):
    path, fit = saved
    body = json.loads(path.read_text("utf-8"))
    path.write_text(json.dumps(body, indent=8, sort_keys=True).replace(".0,\n", ",\n"), "utf-8-sig", newline="\r\n")
    assert everything(open_project(read_project(path)).fit) == everything(fit)


KILLED_SAVE = """
import sys, time
from dataclasses import replace
from pathlib import Path
from stepmeans.files.project.project import open_project, read_project, save_project

def write_half(path, content):
    with path.open("wb") as file:
        file.write(content[: len(content) // 2])
    print("halfway", flush=True)
    time.sleep(600)

path = Path(sys.argv[1])
work = open_project(read_project(path))
Path.write_bytes = write_half
save_project(path, replace(work, recipe=work.recipe.but(author="Changed")))
"""


def test_a_process_killed_during_a_save_leaves_the_earlier_project(saved):
    path, fit = saved
    before = path.read_bytes()
    root = Path(__file__).parents[3]
    with subprocess.Popen(
        [sys.executable, "-c", KILLED_SAVE, path], stdout=subprocess.PIPE, text=True, cwd=root
    ) as saver:
        halfway = saver.stdout.readline()
        saver.kill()
    assert halfway == "halfway\n"
    assert path.read_bytes() == before
    assert everything(open_project(read_project(path)).fit) == everything(fit)


def read_recipe(path, table):
    return reused_recipe(read_project(path), Sources(table), QUIET)[0]


@pytest.fixture
def simple(tmp_path):
    rows = [(20 + row, 100 + row % 7, "AB"[row % 2], row % 3, 1.5 * (row % 5)) for row in range(12)]
    table = read_table(write_rows(tmp_path / "q1.csv", ["Age", "Value", "Zone", "Claims", "Spare"], rows))
    features = (Feature("Age", multiplier=2.0, reason="Why"), Feature("Value", log=True), Feature("Zone"))
    recipe = Recipe((*features, Feature("Spare", enabled=False)), k=2, restart=1).but(
        cluster_names=("Low", "High"), measures=(Measure("Claims", "Value"), Measure("Spare")), purpose="Watch"
    )
    save_project(tmp_path / "a.stepmeans", Work.of(fit_table(table, recipe)))
    return tmp_path / "a.stepmeans", table


def test_a_recipe_takes_the_names_of_the_new_table(simple, tmp_path):
    rows = [(row % 2 + 1, 9 * row, 101 + row % 4, 30 + row % 5, row % 2) for row in range(9)]
    table = read_table(write_rows(tmp_path / "q2.csv", ["ZONE", "Extra", "value", "AGE", "claims"], rows))
    recipe = read_recipe(simple[0], table)
    assert recipe.enabled == (
        Feature("AGE", multiplier=2.0, reason="Why"),
        Feature("value", log=True),
        Feature("ZONE", category=True),
    )
    assert (recipe.measures, recipe.purpose) == ((Measure("claims", "value"),), "Watch")
    assert (recipe.cluster_names, recipe.restart) == ((), None)
    assert read_recipe(*simple).cluster_names == ("Low", "High")


@pytest.mark.parametrize(
    ("header", "words"), [(["Age", "x", "y"], "2 columns.*“Value” and “Zone”"), (["Value", "Zone", "Age"], "“Age”")]
)
def test_a_recipe_refuses_a_table_without_its_numbers(simple, tmp_path, header, words):
    table = read_table(write_rows(tmp_path / "q2.csv", header, [(5, 3, "old"), (7, 4, "young")]))
    with pytest.raises(Refusal, match=words):
        read_recipe(simple[0], table)
