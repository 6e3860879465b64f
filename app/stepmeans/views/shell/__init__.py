"""The window's frame, and what puts the panels into it."""
