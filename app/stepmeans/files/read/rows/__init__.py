"""Which rows of a file are its table, and which of those are data."""
