import pytest

from tests.portfolios import policies


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def book():
    """A DataFrame, which is also in book.csv."""
    (frame := policies()).to_csv("book.csv", index=False)
    return frame
