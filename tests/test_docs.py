"""The examples in the docs run, and the reference leaves out no option or key."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import stepmeans
from stepmeans.cli.main import run_command
from stepmeans.library.keywords import SETTINGS
from tests.portfolios import policies

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def examples(name, language):
    found = re.findall(rf"```{language}\n(.*?)```", page(name), re.S)
    assert found
    return found


@pytest.fixture(autouse=True)
def beside_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "resources/samples", "resources/samples")
    shutil.copy("resources/samples/synthetic_motor.csv", "motor.csv")


def test_the_librarys_examples_run():
    exec("\n".join(examples("library", "python")), {})
    assert Path("labels.csv").exists()


def test_the_commands_run():
    for line in "".join(examples("command-line", "sh")).replace("\\\n", "").splitlines():
        assert run_command(shlex.split(line)[1:]) == 0, line


def test_every_option_is_described():
    text = page("command-line") + page("files")
    options = {setting.option for settings in SETTINGS.values() for setting in settings}
    assert [option for option in sorted(options) if not re.search(rf"{option}(?![\w-])", text)] == []


def test_every_json_key_is_described():
    book = policies().assign(losses=lambda book: book.claims * book.power, premium=300.0)
    questions = dict.fromkeys(("steps", "profile", "silhouette", "stability"), True)
    results = (
        fitted := stepmeans.fit(book, 3, holdout=0.3, explain=1, cross_tab="sex", compare="sex", **questions),
        fitted.apply(book),
        stepmeans.fit(book, 3, by="zone"),
        stepmeans.choose_k(book, range=(2, 3), quick=True),
        stepmeans.compress(book, 30, segment="sex", check=book),
    )
    keys = set(re.findall(r'"(\w+)": ', json.dumps([result.summary() for result in results])))
    assert keys - set(re.findall(r"`(\w+)`", page("command-line"))) == set()


def test_every_file_that_the_architecture_names_exists():
    files = [path.as_posix() for folder in ("app", "tests", "packaging") for path in (ROOT / folder).rglob("*.py")]
    for name in re.findall(r"`([\w/]+\.py)`", page("architecture") + page("project-format")):
        assert any(file.endswith(f"/{name}") for file in files), name
