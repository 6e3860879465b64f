"""Pictures of the principal components."""
