"""What both executables of the bundle run."""

import os
import sys

from stepmeans.launch import main

os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = "kernel_cache.Locator"
if sys.argv[1:] == ["--check-window"]:
    # A bundle runs no outside script, so it carries the one that packaging/check_install.py needs.
    import check_window  # noqa: F401
else:
    main()
