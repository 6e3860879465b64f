"""The commands. Each lives in the module of its own name, and only the one that is asked for is imported."""

import importlib
import io
import sys
from typing import Annotated

import typer

from stepmeans import __version__
from stepmeans.commands import COMMANDS
from stepmeans.core.errors import Refusal

REFUSED = 2


def run_command(arguments: list[str]) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A console's code page may lack a letter of a column's name.
    commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    commands.callback(invoke_without_command=True)(_overview)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        python_name = name.replace("-", "_")
        commands.command(name)(getattr(importlib.import_module(f"stepmeans.cli.{python_name}"), python_name))
    try:
        commands(arguments, prog_name="stepmeans")
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        return REFUSED
    except SystemExit as end:
        return int(end.code or 0)
    return 0


def _overview(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Exact k-means clustering for actuaries. `stepmeans [FILE]` opens the window."""
    if version:
        print(f"Stepmeans {__version__}")
        raise typer.Exit
