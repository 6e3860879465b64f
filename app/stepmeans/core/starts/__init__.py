"""Choosing where a run starts."""
