"""The one entry point: a command, or else the window. Neither imports the other."""

import gc
import io
import os
import sys
from pathlib import Path

from stepmeans.display import has_display

_COMMANDS = ("fit", "choose-k", "apply", "compress")


def main() -> None:
    # The cores belong to our own threads. OpenBLAS's would spin beside them, and make sums depend on their number.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # numba colors the messages of its own trials, which nobody sees, and that slows compiling.
    os.environ.setdefault("NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING", "1")
    # Importing and compiling make millions of objects that stay, which would otherwise be swept over and over.
    gc.set_threshold(100_000)
    # Started on Windows without a console, Python has no streams, and libraries assume that it has.
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    arguments = sys.argv[1:]
    # Several files at once come from Explorer's "Open with", and the window then takes the first.
    is_files = all(os.path.isfile(argument) for argument in arguments)  # noqa: PTH113
    if (len(arguments) > 1 and not is_files) or any(word in _COMMANDS or word.startswith("-") for word in arguments):
        if sys.platform == "linux":  # A report needs no display, and the one that is named may be out of reach.
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
            # Arrow's own allocator keeps what it has freed from numpy, which costs a tenth more memory.
            os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        from stepmeans.cli.main import run_command

        status = run_command(arguments)
        gc.freeze()  # The process is about to end, so nothing is worth collecting.
        sys.exit(status)

    if not has_display():
        print("There is no display for the window. Without one, use: stepmeans fit DATA -k K", file=sys.stderr)
        sys.exit(2)
    if sys.platform == "win32" and not getattr(sys, "frozen", False):
        import ctypes

        # Or else the taskbar takes the window for Python's, and shows that icon.
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Stepmeans")
    from stepmeans.views.shell.application import run_window

    sys.exit(run_window(Path(arguments[0]) if arguments else None))
