"""The details that slide in on the right: of a row, of selected rows, of the step on screen, and the notes."""
