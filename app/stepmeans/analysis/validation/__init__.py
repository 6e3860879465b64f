"""How far to trust a Fit: other k, other rows, other multipliers."""
