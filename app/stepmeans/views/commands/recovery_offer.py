"""Keeping unsaved settings on disk as they change, and offering those that a crash left behind."""

from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.model.saving.project_file import ProjectFile
from stepmeans.model.saving.recovery import Recovery
from stepmeans.views.commands.opening import Opening
from stepmeans.views.commands.project_opening import ProjectOpening
from stepmeans.views.widgets.controls import Banner, button

_EVERY_MS = 500


class RecoveryOffer(QObject):
    def __init__(self, document: Document, project: ProjectFile, opening: Opening, projects: ProjectOpening) -> None:
        super().__init__(document)
        self._document, self._project, self._opening, self._projects = document, project, opening, projects
        self.recovery = Recovery()
        self.timer = QTimer(self, singleShot=True, interval=_EVERY_MS)
        self.timer.timeout.connect(self._keep)
        for signal in project.changed, document.fit_changed:
            signal.connect(lambda: self.timer.isActive() or self.timer.start())

        self.recover_button = button("Recover", self._recover, "primary")
        self.discard_button = button("Discard", lambda: self._settle(self._abandoned[0]))
        self.banner = Banner(self.recover_button, self.discard_button, role="hint")
        self._abandoned = self.recovery.abandoned()
        self._describing = Job(document.jobs)
        self._offer()

    def _keep(self) -> None:
        if self._project.is_modified:
            self.recovery.keep(self._document.work(None), self._project.path)
        else:
            self.recovery.remove(self.recovery.path)

    def close(self) -> None:
        self.timer.stop()
        self.recovery.close()

    def _offer(self) -> None:
        self.banner.hide()
        if self._abandoned:
            path = self._abandoned[0]
            self._describing.start(lambda progress: _described(path, progress), self.banner.say)

    def _recover(self) -> None:
        path = self._abandoned[0]
        if self._opening.may_discard():
            self._projects.open(path, lambda: self._settle(path))

    def _settle(self, path: Path) -> None:
        self._keep()  # First, so that recovered work is on disk at every moment.
        self.recovery.remove(path)
        self._abandoned = [other for other in self._abandoned if other != path]
        self._offer()


def _described(path: Path, _: Progress) -> str:
    from stepmeans.files.project.project import read_project

    try:
        name, when = read_project(path).data.name, datetime.fromtimestamp(path.stat().st_mtime)
    except (Refusal, OSError):
        return "Stepmeans did not close properly, and the settings that it kept may be damaged."
    moment = f"{when:%B} {when.day} at {when:%H:%M}"
    return f"Stepmeans did not close properly. It kept your unsaved settings for {name}, from {moment}."
