"""Everything that the user can set, and the rules for changing it."""
