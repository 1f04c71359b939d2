"""The hybrid network of Delgado et al. 2025."""
