import pytest

from stepmeans.analysis.recipe.defaults import default_recipe
from stepmeans.files.project.project import Work
from stepmeans.files.project.sources import Sources
from stepmeans.files.read.tables import read_table
from stepmeans.model.document import Document
from stepmeans.model.jobs import Jobs
from tests.driver import PATIENCE_MS
from tests.portfolios import policies


@pytest.fixture
def jobs(qapp):
    jobs = Jobs()
    yield jobs
    jobs.close()


@pytest.fixture
def wait(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)


@pytest.fixture
def settle(jobs, wait):
    """Waits until nothing is running."""
    return lambda: wait(lambda: not jobs.running)


@pytest.fixture
def document(jobs, settle, tmp_path, monkeypatch):
    """The window's model, on book.csv in the current folder."""
    monkeypatch.chdir(tmp_path)
    policies().to_csv("book.csv", index=False)
    document, table = Document(jobs), read_table(tmp_path / "book.csv")
    document.open(Work(Sources(table), default_recipe(table)))
    settle()
    return document
