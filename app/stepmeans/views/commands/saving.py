"""Where to save the project, and the questions before unsaved work or an unfinished export is lost."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QProgressDialog

from stepmeans.files.write.atomic import PROJECT_SUFFIX
from stepmeans.model.document import Document
from stepmeans.model.saving.exports import Exports
from stepmeans.model.saving.project_file import ProjectFile
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.dialogs.question import Question
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.file_names import filters, named_after

SAVE, DISCARD, SAVE_AS, REPLACE = "Save", "Don't save", "Save as…", "Replace it"
WAIT, ABANDON = "Wait for it", "Abandon it"


class Saving:
    def __init__(self, document: Document, project: ProjectFile, files: FileChooser, actions: Actions) -> None:
        self._document, self._project, self._files = document, project, files
        actions.on("save", lambda: self._find_place(project.write))
        actions.on("save-as", lambda: self.ask_path(project.write))

    def ask_path(self, chosen: Callable[[Path], object]) -> QFileDialog:
        table = self._document.table
        name = str(self._project.path or named_after(table.name if table else "project", PROJECT_SUFFIX))
        # "Motor v1.2" has an ending of its own, so the dialog adds none.
        return self._files.ask(
            "Save the project", filters(PROJECT_SUFFIX), lambda path: chosen(_with_suffix(path)), name
        )

    def may_discard(self) -> bool:
        """Ask about unsaved work, and return whether it may now be replaced."""
        project, table = self._project, self._document.table
        if project.job.is_running and not self._saved_in_time():
            return False
        if not project.is_modified or project.is_lesson:
            return True
        headline = (
            f"Save the changes to {project.path.name}?"
            if project.path
            else f"Save your work on {table and table.name}?"
        )
        if (
            answer := self._answer("Unsaved work", headline, "The settings are lost otherwise.", SAVE, DISCARD)
        ) != SAVE:
            return answer == DISCARD
        paths: list[Path] = []
        if dialog := self._find_place(paths.append):
            choosing = QEventLoop()
            dialog.finished.connect(choosing.quit, Qt.ConnectionType.QueuedConnection)
            choosing.exec()
        if paths:
            project.write(paths[0])
            self._saved_in_time()
            project.job.cancel()
        return not project.is_modified

    def may_close(self, exports: Exports) -> bool:
        if unfinished := exports.unfinished:
            headline, written = f"{unfinished[0].name} has not been written yet.", exports.written
            answer = self._answer(
                "An export is running", headline, "If the window closes now, it never is.", WAIT, ABANDON
            )
            if answer == WAIT:
                self._wait("Finishing the export…", lambda: not exports.unfinished)
            # After a failure the window stays, so that its message can be read.
            if answer != ABANDON and (not answer or exports.written < written + len(unfinished)):
                return False
        return self.may_discard()

    def _saved_in_time(self) -> bool:
        """Wait for the running save, and return False if the user would not."""
        self._wait("Saving the project…", lambda: not self._project.job.is_running)
        return not self._project.job.is_running

    def _find_place(self, chosen: Callable[[Path], object]) -> QFileDialog | None:
        """The project's own file, unless that would replace someone else's save unasked."""
        path, answer = self._project.path, REPLACE
        if path is None:
            return self.ask_path(chosen)
        if self._project.was_changed_elsewhere:
            headline = f"{path.name} has changed since this window opened or saved it."
            detail = "Another window or a colleague may have saved it. Replacing it loses their changes."
            answer = self._answer("The project has changed", headline, detail, SAVE_AS, REPLACE)
        if answer == REPLACE:
            chosen(path)
        return self.ask_path(chosen) if answer == SAVE_AS else None

    def _answer(self, title: str, headline: str, detail: str, *answers: str) -> str:
        question = Question(self._files.window, title, headline, detail, answers)
        question.exec()
        return question.answer

    def _wait(self, text: str, is_done: Callable[[], bool]) -> None:
        waiting = QProgressDialog(text, "Cancel", 0, 0, self._files.window)
        waiting.setWindowTitle("Stepmeans")
        timer = QTimer(waiting, interval=20)
        timer.timeout.connect(lambda: waiting.accept() if is_done() else None)
        timer.start()
        waiting.exec()
        timer.stop()
        waiting.deleteLater()


def _with_suffix(path: Path) -> Path:
    """A name that is taken stays as typed, and is refused: nobody was asked about replacing that file."""
    completed = path.with_name(path.name + PROJECT_SUFFIX)
    return path if path.suffix.lower() == PROJECT_SUFFIX or completed.exists() else completed
