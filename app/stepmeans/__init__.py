"""Stepmeans: exact k-means clustering for actuaries, one step at a time."""

__version__ = "0.1.0"
