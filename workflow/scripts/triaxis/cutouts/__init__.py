"""The particles around each cluster, gathered in one pass over a snapshot."""
