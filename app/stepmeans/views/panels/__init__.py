"""The tabs and the side panels."""
