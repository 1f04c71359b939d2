"""The networks, the baselines, and how they are trained and stored."""
