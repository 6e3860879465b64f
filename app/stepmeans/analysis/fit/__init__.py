"""From a Table and a Recipe to a Fit, and from a Fit to the Rule for new rows."""
