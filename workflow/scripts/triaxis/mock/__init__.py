"""A synthetic simulation, written as files in MillenniumTNG's layout."""
