"""Data steps: values in a Recipe, each of which makes a new Table from the one before."""
