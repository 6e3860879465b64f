"""What the clusters are, and how far they can be trusted."""
