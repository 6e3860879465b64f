"""File dialogs, which open in the folder of the data."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QWidget


class FileChooser:
    def __init__(self, window: QWidget) -> None:
        self.window = window
        documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        self.folder = documents if documents.is_dir() else Path.home()

    def ask(
        self,
        title: str,
        filters: str,
        chosen: Callable[[Path], object],
        save_as: str | None = None,
        parent: QWidget | None = None,
    ) -> QFileDialog:
        """It saves if `save_as` suggests a name, and otherwise opens."""
        dialog = QFileDialog(parent or self.window, title, str(self.folder), filters)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if save_as is None:
            dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        else:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setDefaultSuffix(Path(save_as).suffix)
            dialog.filterSelected.connect(
                lambda kind: dialog.setDefaultSuffix(kind.partition("*")[2].split()[0].rstrip(")"))
            )
            dialog.selectFile(save_as)
        dialog.accepted.connect(lambda: setattr(self, "folder", Path(dialog.selectedFiles()[0]).parent))
        dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
        dialog.open()
        return dialog
