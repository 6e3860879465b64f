"""What any part of the window can tell the user. The frame decides where it appears."""

from PySide6.QtCore import QObject, Signal


class Notices(QObject):
    said = Signal(str)
    """News that needs no answer."""
    warned = Signal(str)
    """A problem, which stays until it is dismissed."""

    def say(self, text: str) -> None:
        self.said.emit(text)

    def warn(self, text: str) -> None:
        self.warned.emit(text)
