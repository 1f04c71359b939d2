"""Distances on the real sky, in the Planck 2015 cosmology of MTNG and IllustrisTNG."""

import numpy as np
from scipy.integrate import cumulative_simpson

from triaxis.units import LIGHT_KM_S

H, OMEGA_MATTER = 0.6774, 0.3089

# One integral, in place of astropy.cosmology, whose import would take a fifth of a prediction.
_REDSHIFTS = np.linspace(0, 3**0.5, 2001) ** 2
_EXPANSION = 100 * H * np.sqrt(OMEGA_MATTER * (1 + _REDSHIFTS) ** 3 + 1 - OMEGA_MATTER)
_COMOVING_MPC = cumulative_simpson(LIGHT_KM_S / _EXPANSION, x=_REDSHIFTS, initial=0)


def angular_distance_mpc(redshift: float) -> float:
    return float(np.interp(redshift, _REDSHIFTS, _COMOVING_MPC)) / (1 + redshift)


def mpc_per_arcmin(redshift: float) -> float:
    return angular_distance_mpc(redshift) * np.pi / (180 * 60)


def distance_modulus(redshift: float) -> float:
    return float(5 * np.log10(angular_distance_mpc(redshift) * (1 + redshift) ** 2) + 25)
