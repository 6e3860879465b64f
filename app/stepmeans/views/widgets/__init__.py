"""Small widgets and styling that all panels share."""
