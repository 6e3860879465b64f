"""The model points of the Fit, with the verdict on them."""
