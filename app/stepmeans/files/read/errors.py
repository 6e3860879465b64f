"""The refusal that a choice on import resolves."""

from stepmeans.core.errors import Refusal


class Ambiguous(Refusal):
    """The file can be read in two ways that give different numbers. The ImportChoices field `choice` decides."""

    def __init__(self, question: str, choice: str, options: str) -> None:
        super().__init__(f"{question} Choose with {options}.")
        self.question = question
        self.choice = choice
