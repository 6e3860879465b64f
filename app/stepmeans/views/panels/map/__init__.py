"""The Map tab: the picture, and the controls that step through the run."""
