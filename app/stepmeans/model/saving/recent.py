"""The files that were opened or saved last, kept between runs."""

from pathlib import Path

from PySide6.QtCore import QSettings

_KEY, _MOST = "recent", 10


def recent_files() -> list[Path]:
    """Latest first. Whether they still exist is not asked: a drive that is offline can take long to answer."""
    saved = QSettings().value(_KEY, [], list)
    return [Path(text) for text in saved if isinstance(text, str) and text] if isinstance(saved, list) else []


def remember_file(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    QSettings().setValue(_KEY, [str(known) for known in paths][:_MOST])


def forget_files() -> None:
    QSettings().remove(_KEY)
