"""The commands' names, which the launcher needs without importing the commands."""

COMMANDS = ("fit", "choose-k", "apply", "compress")
