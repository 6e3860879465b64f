"""Refusing a file: with the choice on import that would read it, or because it is damaged."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stepmeans.core.errors import Canceled, Refusal
from stepmeans.data.names import folded
from stepmeans.files.wording import listed, quoted


class Ambiguous(Refusal):
    """The file can be read in two ways that give different numbers. The ImportChoices field `choice` decides."""

    def __init__(self, question: str, choice: str, options: str, answers: tuple[str, ...] = ()) -> None:
        super().__init__(f"{question} Choose with {options}.")
        self.question = question
        self.choice = choice
        self.answers = answers
        """Values of the choice that are worth offering."""


def choose_part(path: Path, names: list[str], wanted: str | None) -> str:
    """Return the sheet, or the table among several in one file, that is wanted by its name or its number."""
    found = [name for name in names if wanted is None or folded(name) == folded(wanted)]
    found = found or [name for number, name in enumerate(names, 1) if str(number) == wanted]
    known = listed([quoted(name) for name in names], most=20)
    if not found:
        raise Refusal(f"There is no sheet {quoted(wanted or '')} in {path.name}. Choose from: {known}.")
    if wanted is None and len(found) > 1:
        raise Ambiguous(f"{path.name} holds several tables: {known}.", "sheet", "--sheet NAME", tuple(names))
    return found[0]


@contextmanager
def damage(fault: str, remedy: str) -> Iterator[None]:
    """Libraries meet a damaged file with any error, down to a failed assertion."""
    try:
        yield
    except (Refusal, Canceled, MemoryError):
        raise
    except Exception as error:
        raise Refusal(f"{fault} ({error!s:.200}). {remedy}") from error
