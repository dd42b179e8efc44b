"""Scores as every evaluation gives them."""

# By method, then by measure. The first method is the model, and its first measure the headline.
Scores = dict[str, dict[str, float]]
