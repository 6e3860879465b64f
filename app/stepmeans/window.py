"""The window, opened from Python."""

import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING

from stepmeans.core.errors import Refusal
from stepmeans.display import has_display

if TYPE_CHECKING:
    from stepmeans.library.results import Result

_open_windows: list[object] = []
_while_open = ExitStack()


def show(result: "Result | None" = None, *, block: bool | None = None) -> None:
    """Open the window on a result. Edits there do not change the result: save a project and `load` it.

    The call returns when the window is closed, unless Qt's event loop already runs, as in a notebook after
    `%gui qt`. `block` overrules that.
    """
    if result is not None and not hasattr(type(result), "fit"):
        raise Refusal("The window shows what stepmeans.fit, compress or load returns. Call one of those first.")
    work = result.work if result else None
    if not has_display():
        raise Refusal("There is no display for the window. Save the result, and open that on a desktop.")
    from PySide6.QtCore import QEventLoop, QThread

    from stepmeans.core.runtime.threads import single_blas_thread
    from stepmeans.views.shell.application import make_application, make_window, process_for_a_window

    application = make_application()
    if not _open_windows:
        _while_open.enter_context(process_for_a_window(application))
        _while_open.enter_context(single_blas_thread)
    _open_windows.append(window := make_window())

    def forget() -> None:
        if window in _open_windows:
            _open_windows.remove(window)
            window.jobs.close()
            window.deleteLater()
        if not _open_windows:
            _while_open.close()

    window.closing.connect(forget)
    window.show()
    if work:
        window.when_ready(lambda workbench: workbench.document.open(work))
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    is_hosted = QThread.currentThread().loopLevel() > 0 or str(getattr(shell, "active_eventloop", "")).startswith("qt")
    if not is_hosted if block is None else block:
        loop = QEventLoop()
        window.closing.connect(loop.quit)
        try:
            loop.exec()
        finally:
            forget()
