"""Saved projects."""
