"""Named columns: a Table and a Recipe give a Fit, and a Fit answers questions. No Qt."""
