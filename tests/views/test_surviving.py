import sys

from PySide6.QtCore import QSettings

from stepmeans.views.shell import unexpected
from stepmeans.views.shell.application import make_window
from tests.driver import Driver


def test_an_unexpected_error_is_shown_and_logged_without_the_data(sample, monkeypatch):
    log, fit, secret = sample.folder / "log" / "errors.log", sample.document.fit, "policy " + "00731"
    monkeypatch.setattr(unexpected, "log_path", lambda: log)
    reporter = unexpected.Reporter(sample.window)
    try:
        raise KeyError(secret)
    except KeyError:
        reporter.hook(*sys.exc_info())
    sample.wait(reporter.box.isVisible)
    assert secret in reporter.box.detailedText()
    assert "KeyError" in log.read_text() and secret not in log.read_text()
    assert sample.document.fit is fit


def test_damaged_settings_do_not_stop_the_start(qapp, qtbot, tmp_path):
    file = tmp_path / "settings" / "Stepmeans" / "Stepmeans.ini"
    file.parent.mkdir(parents=True)
    file.write_bytes(b"[General]\ngeometry=@ByteArray(\\x1\\xd9junk)\npanels=7\nrecent=@Variant(\\0\\0\n\xff\xfe[[[")
    driver = Driver(qtbot, tmp_path)
    assert QSettings().fileName() == file.as_posix()
    driver.workbench.opening.open_sample()
    driver.settle()
    assert driver.document.is_current
    driver.close()


def test_the_layout_is_remembered(sample):
    sample.window.resize(790, 600)
    sample.window.close()
    again = make_window()
    assert again.height() == 600
    again.close()
