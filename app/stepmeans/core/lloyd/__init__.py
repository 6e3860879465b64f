"""Lloyd's algorithm: the rows, the nearest centroid, the steps and the finished run."""
