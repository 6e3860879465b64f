"""Finds `resources/`: inside the package once installed, and beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parents[1] / "resources"


def resource(name: str) -> Path:
    return _ROOT / name


def manual_page(name: str) -> Path:
    return _ROOT.parent / "docs" / name
