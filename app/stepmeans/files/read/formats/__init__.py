"""Each file format's way to a grid of cells."""
