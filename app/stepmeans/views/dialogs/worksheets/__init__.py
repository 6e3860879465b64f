"""Typed points against centroids: an exam question, or a quote against the open clusters."""
