"""Spherical-overdensity masses."""

import numpy as np

from triaxis.simulations.universe import Universe


def overdensity_masses(
    radius_mpc: np.ndarray,
    mass_msun: np.ndarray,
    universe: Universe,
    overdensities: float | np.ndarray,
) -> np.ndarray:
    """The mass of the largest sphere whose mean density reaches each multiple of the critical.

    It is zero where the cluster is nowhere that dense.
    """
    order = np.argsort(radius_mpc)
    enclosed = np.cumsum(mass_msun[order], dtype=np.float64)
    volume = 4 / 3 * np.pi * np.maximum(radius_mpc[order].astype(np.float64), 1e-9) ** 3
    reached = enclosed / volume / universe.critical_density_msun_mpc3
    reached_further_out = np.maximum.accumulate(reached[::-1])[::-1]
    count = np.searchsorted(-reached_further_out, -np.asarray(overdensities), side="right")
    return np.concatenate([[0.0], enclosed])[count]
