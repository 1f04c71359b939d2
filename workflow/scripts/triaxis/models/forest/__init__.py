"""The autoencoder and random forest of Ferragamo et al. 2023."""
