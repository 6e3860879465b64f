"""The questions that can be asked of a Fit."""
