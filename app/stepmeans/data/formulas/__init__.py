"""Formulas as in Excel: reading them into an expression tree, and working that out on a Table."""
