"""The two ways in which work ends early by design."""


class Refusal(Exception):
    """Input that cannot be used. The message names the cause and the remedy, in words for the user."""


class Canceled(Exception):
    """The user no longer wants the result."""
