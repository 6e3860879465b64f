"""Where the bundle keeps compiled kernels."""

import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from numba.core import config
from numba.core.caching import UserWideCacheLocator

from stepmeans import __version__

SHIPPED = Path(__file__).with_name("kernels")


class Locator(UserWideCacheLocator):
    """Kernels are kept with the user, since the bundle's own folder may be read-only or signed."""

    def __init__(self, py_func, py_file):
        super().__init__(py_func, py_file)
        # numba's own name for the folder depends on where the bundle is, so moving it would lose the kernels.
        root = config.CACHE_DIR or Path(super().get_cache_path()).parent
        self._folder = _stocked(Path(root, f"stepmeans-{__version__}-{config.CPU_NAME}")) / py_func.__module__

    def get_cache_path(self):
        return str(self._folder)

    def get_source_stamp(self):
        """numba would hash the running executable, and our two would keep discarding each other's kernels.

        Each entry's key already holds the checksums of its sources (see stepmeans.core.runtime.jit).
        """
        return __version__


@cache
def _stocked(folder):
    """The user's folder begins as a copy of the shipped one. It appears whole, or not at all."""
    if not folder.exists():
        with suppress(OSError):  # Another start was quicker, or nothing can be written.
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                for file in (SHIPPED / folder.name).glob("*/*"):  # One by one, or a read-only mode would come along.
                    (copy := Path(scratch, folder.name, file.parent.name)).mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, copy / file.name)
                Path(scratch, folder.name).rename(folder)
    return folder
