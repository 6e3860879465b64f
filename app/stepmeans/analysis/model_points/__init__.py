"""Model points: a few real rows with scale factors that stand for a whole portfolio, and the proof that they do."""
