"""Unsaved settings, kept on disk so that they outlive a crash or a kill.

Each window locks a file of its own. A file whose lock can be taken was left by a window that is gone.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QSettings

from stepmeans.core.errors import Refusal
from stepmeans.files.project.project import Work, save_settings
from stepmeans.files.write.atomic import PROJECT_SUFFIX


class Recovery:
    def __init__(self) -> None:
        settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Stepmeans", "Stepmeans")
        self.folder = Path(settings.fileName()).parent / "recovery"
        self.path = self.folder / f"{os.urandom(8).hex()}{PROJECT_SUFFIX}"
        self._locks: dict[Path, QLockFile] = {}
        self._disk = ThreadPoolExecutor(1)  # One thread, so that writes and removals keep their order.

    def keep(self, work: Work, project: Path | None) -> None:
        with suppress(OSError):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)  # Pasted cells may end up here.
        if self._lock(self.path):
            self._disk.submit(self._write, work, project)

    def remove(self, path: Path) -> None:
        """This window's own file, or one that `abandoned` gave."""
        if path in self._locks:
            self._disk.submit(path.unlink, missing_ok=True)

    def abandoned(self) -> list[Path]:
        """Latest first. They are now this window's, so no other offers them too."""
        found = []
        for path in self.folder.glob(f"[!.]*{PROJECT_SUFFIX}"):
            with suppress(OSError):
                if path not in self._locks and self._lock(path):
                    found.append((path.stat().st_mtime, path))
        return [path for _, path in sorted(found, reverse=True)]

    def flush(self) -> None:
        self._disk.submit(lambda: None).result()

    def close(self) -> None:
        self.remove(self.path)
        self.flush()
        while self._locks:
            self._locks.popitem()[1].unlock()

    def _lock(self, path: Path) -> bool:
        if path not in self._locks:
            lock = QLockFile(f"{path}.lock")
            lock.setStaleLockTime(0)  # Stale only if its process is gone, however old it is.
            if lock.tryLock(0):
                self._locks[path] = lock
        return path in self._locks

    def _write(self, work: Work, project: Path | None) -> None:
        with suppress(Refusal):  # A full disk must not interrupt the work. Saving will say so.
            save_settings(self.path, work, project)
