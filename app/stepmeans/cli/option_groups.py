"""Sharing a group of options among commands."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

Command = Callable[..., None]


def option_group(parameter: str, build: Callable[..., Any], leave_out: tuple[str, ...] = ()) -> Callable[..., Command]:
    """Show typer the parameters of `build` in place of the command's `parameter`, which receives what they build."""
    options = {name: option for name, option in inspect.signature(build).parameters.items() if name not in leave_out}

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters
        parameters = [
            *(value for name, value in own.items() if name != parameter),
            *(option.replace(kind=option.KEYWORD_ONLY) for option in options.values()),
        ]

        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            built = build(**{name: arguments.pop(name) for name in options})
            command(**arguments, **{parameter: built})

        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {value.name: value.annotation for value in parameters}
        return run

    return decorate
