"""What both executables of the bundle run."""

import os
import sys

import processors

from stepmeans.launch import main

os.environ.update(processors.environment(processors.usable()[0]))
if sys.argv[1:] == ["--check-window"]:
    # A bundle runs no outside script, so it carries the one that packaging/check_install.py needs.
    import check_window  # noqa: F401
else:
    main()
