"""Which colors the window has now."""

from PySide6.QtGui import QGuiApplication

from stepmeans.plots.palette import DARK, LIGHT, Ink


def current_ink() -> Ink:
    return DARK if QGuiApplication.palette().base().color().lightness() < 128 else LIGHT
