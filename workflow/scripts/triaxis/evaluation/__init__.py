"""Scores and analyses of out-of-fold predictions, as tables."""
