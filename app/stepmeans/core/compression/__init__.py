"""Choosing rows that stand for the rest, and their factors."""
