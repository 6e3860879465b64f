"""The Python library. The commands are a thin layer on it, and the window's model calls it too. No Qt."""
