"""The left-hand panel: the features, and the settings of the run."""
