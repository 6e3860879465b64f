"""Pictures of a Fit, for the window and the report alike."""
