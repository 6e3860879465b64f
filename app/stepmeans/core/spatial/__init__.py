"""Places: their projection, their neighbors, connected territories and the cells of a map."""
