import sys

import pytest

from stepmeans.launch import main


@pytest.fixture
def launch(monkeypatch):
    def launch(*arguments):
        monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
        monkeypatch.setattr(sys, "argv", ["stepmeans", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code

    return launch


def test_a_command_runs_without_a_console(launch, monkeypatch, tmp_path):
    table, labels = tmp_path / "table.csv", tmp_path / "labels.csv"
    table.write_text("x\n0.5\n2.5\n8.5\n10.5\n")
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert launch("fit", table, "-k", 2, "--out", labels) == 0
    assert len(labels.read_text().splitlines()) == 5


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")
def test_without_a_display_the_command_is_suggested(launch, monkeypatch, capsys):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM":
        monkeypatch.delenv(name, raising=False)
    assert launch() == 2
    assert "stepmeans fit" in capsys.readouterr().err
