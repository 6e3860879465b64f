"""Pictures of the rows and their clusters."""
