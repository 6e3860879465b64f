"""The commands. Each passes its options to the library's function of the same name, and prints the result."""

import inspect
import io
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from stepmeans.cli.terminal import progress_line
from stepmeans.core.errors import Refusal
from stepmeans.data.settings.setting import Setting
from stepmeans.files.export.json_text import json_pieces
from stepmeans.library import functions
from stepmeans.library.answers import Answer
from stepmeans.library.keywords import SETTINGS, help_of
from stepmeans.report.text import summary_text
from stepmeans.version import RELEASE

REFUSED = 2

_DATA = {"data": Annotated[Path, typer.Argument(help="A table, such as a CSV, Excel or Parquet file.")]}
_PROJECT = {"project": Annotated[Path, typer.Argument(help="A project that holds a fit.")]}


def _apply(project: Path, data: Path, **settings: Any) -> Answer:
    return functions.load(project).apply(data, **settings)


_COMMANDS: dict[str, tuple[Callable[..., Answer], dict[str, Any], str]] = {
    "fit": (functions.fit, _DATA, "Cluster a table."),
    "choose-k": (functions.choose_k, _DATA, "Score a range of k, and suggest one."),
    "apply": (_apply, _PROJECT | _DATA, "Label new rows with a saved fit. Nothing is refitted."),
    "compress": (functions.compress, _DATA, "Pick model points, and test whether the totals hold."),
}


def run_command(arguments: list[str]) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows has the system's code page, which lacks most letters. A console takes any.
            stream.reconfigure(
                encoding=None if stream.isatty() or "PYTHONIOENCODING" in os.environ else "utf-8", errors="replace"
            )
    commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    commands.callback(invoke_without_command=True)(_overview)
    for name in [name for name in arguments[:1] if name in _COMMANDS] or _COMMANDS:
        commands.command(name, help=_COMMANDS[name][2])(_command(name))
    # Asked to stop, the command then removes its temporary files on the way out.
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        commands(arguments, prog_name="stepmeans")
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        return REFUSED
    except MemoryError:
        print(
            "There is not enough memory for this. Close other programs, or use fewer rows or features.", file=sys.stderr
        )
        return REFUSED
    except SystemExit as end:
        return int(end.code or 0)
    finally:
        signal.signal(signal.SIGTERM, earlier)
    return 0


def _command(name: str) -> Callable[..., None]:
    """Return a function whose signature shows typer the command's arguments and options."""
    function, arguments, _ = _COMMANDS[name]

    def run(as_json: bool, **options: Any) -> None:
        with progress_line() as progress:
            answer = function(
                progress=progress, **{key: value for key, value in options.items() if value not in (False, [])}
            )
        summary = answer.printed
        if as_json:
            sys.stdout.writelines(json_pieces(summary.plain()))
            print()
        else:
            print(summary_text(summary.headline, summary.tables, answer.notes))

    def parameter(name: str, annotation: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
        return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)

    parameters = [
        *(parameter(argument, annotation) for argument, annotation in arguments.items()),
        parameter(
            "as_json", Annotated[bool, typer.Option("--json", metavar=" ", help="Print the summary as JSON.")], False
        ),
        *(
            parameter(s.keyword, _annotation(s), None if s.form.metavar else False)
            for s in SETTINGS[name.replace("-", "_")]
        ),
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _annotation(setting: Setting) -> Any:
    form = setting.form
    metavar = form.metavar or " "  # Typer would otherwise show a switch as taking a <bool>.
    option = typer.Option(setting.option, metavar=metavar, help=help_of(setting), rich_help_panel=setting.panel)
    return Annotated[bool if form.metavar is None else list[str] | None if form.repeatable else str | None, option]


def _overview(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Exact k-means clustering for actuaries. `stepmeans [FILE]` opens the window."""
    if version:
        print(f"Stepmeans {RELEASE}")
        raise typer.Exit
