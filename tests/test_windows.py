"""What users of Windows meet. Most of it can be tried anywhere."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import stepmeans
from stepmeans.launch import main

TABLE = "Łódź,age\n0.5,30\n2.5,41\n8.5,58\n10.5,60\n"


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "table.csv").write_text(TABLE, "utf-8")
    return path


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows lets a program hold a file.")
@pytest.mark.parametrize("sharing", [1, 3], ids=["as Excel does", "as a script does"])
def test_a_file_that_is_held_open_is_refused_and_stays_whole(table, tmp_path, sharing):
    import _winapi

    (held := tmp_path / "labels.xlsx").write_bytes(b"earlier")
    handle = _winapi.CreateFile(str(held), _winapi.GENERIC_READ, sharing, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        with pytest.raises(stepmeans.Refusal, match="open in another program"):
            stepmeans.fit(table, 2, out=held, save=tmp_path / "a.stepmeans")
    finally:
        _winapi.CloseHandle(handle)
    assert (held.read_bytes(), sorted(path.name for path in tmp_path.iterdir())) == (
        b"earlier",
        ["labels.xlsx", "table.csv"],
    )


@pytest.mark.parametrize("depth", [3, 10])
def test_a_long_path_with_spaces_and_accents(tmp_path, depth):
    folder = tmp_path.joinpath(*["Réserves à Łódź, année 2024"] * depth)
    try:
        folder.mkdir(parents=True)
        folder.resolve()
    except OSError:
        pytest.skip("Paths of over 260 characters are switched off here, or this is Wine.")
    (folder / "côté.csv").write_text(TABLE, "utf-8")
    labels = stepmeans.fit(folder / "côté.csv", 2, out=folder / "é.xlsx", save=folder / "é.stepmeans").labels
    saved = stepmeans.load(folder / "é.stepmeans")
    assert saved.apply(folder / "é.xlsx", out=folder / "é.parquet").labels.tolist() == labels.tolist()
    assert saved.apply(folder / "é.parquet").labels.tolist() == saved.labels.tolist()


def test_a_pipe_keeps_every_letter_whatever_the_code_page(table):
    plain = {name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"}
    plain |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, Path(__file__).parent.parent / "main.py", "fit", table, "-k", "2"]
    assert "Łódź" in subprocess.run(command, env=plain, capture_output=True).stdout.decode()


def test_of_two_files_the_window_opens_the_first(table, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setattr(sys, "argv", ["stepmeans", str(table), __file__])
    monkeypatch.setattr("stepmeans.views.shell.application.run_window", str)
    with pytest.raises(SystemExit) as end:
        main()
    assert end.value.code == str(table)
