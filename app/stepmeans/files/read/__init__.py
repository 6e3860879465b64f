"""A file or pasted cells in, a Table out."""
