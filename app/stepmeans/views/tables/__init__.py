"""Showing a result table, and typing into one."""
