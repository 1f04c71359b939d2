"""Readers that turn simulation files into physical Mpc, Msun, km/s and K."""
