"""True and hydrostatic mass profiles."""
