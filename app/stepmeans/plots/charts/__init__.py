"""Charts of result tables and other figures."""
