"""The window's model, the command line and the library make the same Recipe of the same wishes, and the same Fit."""

import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

import stepmeans
from stepmeans.analysis.recipe.parts import Limit, Measure, Start
from stepmeans.analysis.recipe.recipe import ModelPointSettings
from stepmeans.cli.main import run_command
from stepmeans.data.inputs import Input
from stepmeans.data.steps.formula import Formula
from stepmeans.data.steps.join import Join
from stepmeans.files.export.command import repeat_arguments
from stepmeans.files.project.project import read_project, save_project

CENTROIDS = {"age": (70.0, 20.0, 45.0), "value": (9000.0, 9000.0, 30000.0), "power": (100.0, 100.0, 100.0)}


def feature(name, **changes):
    return lambda document: document.edit(document.recipe.with_feature(name, **changes), "a feature")


def setting(**changes):
    return lambda document: document.change("a setting", **changes)


def step(**changes):
    return lambda document: document.change_steps("a data step", **changes)


def join(document):
    step(joins=(Join(Input.at(Path("zones.csv")), (("zone", "zone"),), False),))(document)


# The command's options, the library's keywords, and the edits in the window.
WISHES = {
    "defaults": ("-k 4", {"k": 4}, []),
    "transforms": (
        "-k 3 --log value --cap value=95% --multiplier age=1.5 --scale robust --seed 7",
        {"k": 3, "log": "value", "cap": {"value": "95%"}, "multipliers": {"age": 1.5}, "scale": "robust", "seed": 7},
        [
            feature("value", log=True, cap=Limit(95, True)),
            feature("age", multiplier=1.5),
            setting(k=3, scale="robust", seed=7),
        ],
    ),
    "a feature becomes the row weight": (
        "-k 4 --weight power",
        {"k": 4, "weight": "power"},
        [setting(row_weight="power")],
    ),
    "a feature becomes the key": ("-k 4 --key value", {"k": 4, "key": "value"}, [setting(key="value")]),
    "given centroids keep the search and the order": (
        "--centroids start.csv --thorough --order-by claims/exposure",
        {"centroids": CENTROIDS, "thorough": True, "order_by": "claims/exposure"},
        [setting(thorough=True, order_by=Measure("claims", "exposure")), setting(start=Start("centroids", CENTROIDS))],
    ),
    "a grouping": ("--assignment sex", {"assignment": "sex"}, [setting(start=Start("grouping", column="sex"))]),
    "one restart, with a holdout": (
        "-k 5 --start random-rows --restart 3 --holdout 0.25",
        {"k": 5, "start": "random-rows", "restart": 3, "holdout": 0.25},
        [setting(k=5, start=Start("random-rows"), holdout=0.25), setting(restart=2)],
    ),
    "data steps": (
        "-k 4 --join zone=zones.csv --formula 'ratio=value / power' --where 'age > 25'",
        {"k": 4, "join": {"zone": "zones.csv"}, "formulas": {"ratio": "value / power"}, "where": "age > 25"},
        [join, step(formulas=(Formula("ratio", "value / power"),)), step(where="age > 25")],
    ),
    "groups": ("-k 3 --by zone", {"k": 3, "by": "zone"}, [step(by="zone"), setting(k=3)]),
    "no exposure": ("-k 4 --exposure none", {"k": 4, "exposure": "none"}, [step(exposure=None)]),
    "model points": (
        "-k 20 --segment sex",
        {"k": 20, "segments": ["sex"]},
        [step(model_points=ModelPointSettings(segments=("sex",))), setting(k=20)],
    ),
}


@pytest.mark.parametrize("name", WISHES)
def test_the_same_wishes_give_equal_fits(document, settle, capsys, name):
    options, keywords, edits = WISHES[name]
    pd.DataFrame(CENTROIDS).to_csv("start.csv", index=False)
    pd.DataFrame({"zone": [f"Z{z}" for z in range(12)], "density": [z * z % 7 * 10.5 for z in range(12)]}).to_csv(
        "zones.csv", index=False
    )
    for edit in edits:
        edit(document)
        settle()
    assert document.is_current, document.problem
    save_project(Path("window.stepmeans"), document.work(document.fit))

    def command(arguments, project):
        assert run_command([*arguments, "--json", "--save", project]) == 0
        return json.loads(capsys.readouterr().out)

    function = "compress" if document.recipe.model_points else "fit"
    printed = command([function, "book.csv", *shlex.split(options)], "command.stepmeans")
    command(repeat_arguments(document.table, document.recipe, Path("window.stepmeans"))[1:], "copied.stepmeans")
    assert getattr(stepmeans, function)("book.csv", save="path.stepmeans", **keywords).summary() == printed
    getattr(stepmeans, function)(pd.read_csv("book.csv"), save="frame.stepmeans", **keywords)

    wanted = read_project(Path("window.stepmeans")).analysis
    for way in "command", "copied", "path", "frame":
        found = read_project(Path(f"{way}.stepmeans")).analysis
        assert (found.fit, found.model_points) == (wanted.fit, wanted.model_points), way
        assert found.recipe.essentials() == wanted.recipe.essentials(), way
