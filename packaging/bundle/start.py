"""What both executables of the bundle run."""

import os
import sys

import processors

from stepmeans.launch import main

os.environ.update(processors.environment(processors.usable()[0]))
if sys.argv[1:] == ["--check-window"]:
    # A bundle runs no outside script, so it carries the one that packaging/check_install.py needs.
    import check_window  # noqa: F401
elif sys.argv[1:2] == ["-Pc"]:
    # The reader starts Python for this one script.
    from stepmeans.files.read.formats.statistics import TRIAL

    exec(TRIAL)
else:
    main()
