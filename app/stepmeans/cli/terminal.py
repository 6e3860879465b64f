"""What every command prints: progress, JSON and aligned tables."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from stepmeans.core.runtime.progress import Progress


@contextmanager
def progress_line() -> Iterator[Progress]:
    """One line on standard error, rewritten in place, and only on a terminal."""

    def write(text: str) -> None:
        width = min(60, shutil.get_terminal_size().columns - 1)
        print(f"\r{text[:width]:<{width}}\r", end="", file=sys.stderr, flush=True)

    def show(stage: str, fraction: float | None) -> None:
        write(f"{stage}…" if fraction is None else f"{stage}: {fraction:.0%}")

    on_terminal = sys.stderr.isatty()
    progress = Progress(show if on_terminal else None)
    try:
        yield progress
    finally:
        progress.cancel()  # After Ctrl+C, the other threads stop too.
        if on_terminal:
            write("")
