"""Where the bundle keeps compiled kernels: with the user, since its own folder may be read-only or signed."""

from pathlib import Path

from numba.core import config
from numba.core.caching import UserWideCacheLocator

from stepmeans import __version__


class Locator(UserWideCacheLocator):
    def __init__(self, py_func, py_file):
        super().__init__(py_func, py_file)
        # numba's own name for the folder depends on where the bundle is, so moving it would lose the kernels.
        root = config.CACHE_DIR or Path(super().get_cache_path()).parent
        self._folder = Path(root, f"stepmeans-{__version__}", py_func.__module__)

    def get_cache_path(self):
        return str(self._folder)

    def get_source_stamp(self):
        """numba would hash the running executable, and our two would keep discarding each other's kernels.

        Each entry's key already holds the checksums of its sources (see stepmeans.core.runtime.jit).
        """
        return __version__
