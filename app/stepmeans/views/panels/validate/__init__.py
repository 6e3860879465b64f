"""Testing the clusters: other values of k, other starts, other settings and other rows."""
