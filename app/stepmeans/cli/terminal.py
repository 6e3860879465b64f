"""What every command prints: progress, JSON and aligned tables."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import msgspec
import typer

from stepmeans.core.runtime.progress import Progress

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")]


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


def print_json(summary: dict[str, Any]) -> None:
    """NaN becomes null. The text is ASCII, so that it reads the same under any console code page."""
    import json

    print(json.dumps(msgspec.json.decode(msgspec.json.encode(summary))))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """The first column is set to the left and the others to the right."""
    lines = [[printable(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        print("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip())
    print()


def print_notes(notes: Sequence[str]) -> None:
    for note in notes:
        print(f"Note: {printable(note)}")


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
