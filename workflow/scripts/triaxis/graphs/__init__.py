"""Galaxies as an observer sees them, and the features of their graphs."""
