"""The dialogs that add or edit a data step, each with a preview of what it does."""
