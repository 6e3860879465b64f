"""The ways in which work ends early by design. Code tells them apart by type, never by their words."""


class Refusal(ValueError):
    """Input that cannot be used. The message names the cause and the remedy, in words for the user."""


class InvalidSetting(Refusal):
    """A value that a setting cannot take, whatever the data."""


class UnknownColumn(Refusal):
    """A name that fits no column of the table, or more than one."""


class TooLarge(Refusal):
    """Input past a stated limit, or past the memory that is free."""


class Canceled(Exception):
    """The user no longer wants the result."""
