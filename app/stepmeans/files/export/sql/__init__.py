"""The Rule as SQL."""
