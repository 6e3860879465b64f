"""The principal components of the Fit."""
