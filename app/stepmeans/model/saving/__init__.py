"""What the window keeps on disk: the project, exports, recent files and the copy for recovery."""
