"""Folds, and the inputs and labels that models load."""
