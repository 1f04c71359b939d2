"""Distances on the real sky, in the Planck 2015 cosmology of MTNG and IllustrisTNG."""

from functools import cache

import numpy as np


@cache
def _comoving_mpc() -> tuple[np.ndarray, np.ndarray]:
    from astropy.cosmology import FlatLambdaCDM  # slow to import, and ideal data never need it

    redshifts = np.linspace(0, 3**0.5, 2000) ** 2
    return redshifts, FlatLambdaCDM(H0=67.74, Om0=0.3089).comoving_distance(redshifts).value


def angular_distance_mpc(redshift: float) -> float:
    return float(np.interp(redshift, *_comoving_mpc())) / (1 + redshift)


def mpc_per_arcmin(redshift: float) -> float:
    return angular_distance_mpc(redshift) * np.pi / (180 * 60)


def distance_modulus(redshift: float) -> float:
    return float(5 * np.log10(angular_distance_mpc(redshift) * (1 + redshift) ** 2) + 25)
