"""Qt models: the Document, undo, background jobs and item models. No widgets."""
