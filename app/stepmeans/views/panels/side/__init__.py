"""The right-hand panel: the clusters at the step on screen, and the working for one row."""
