"""The state of a gas of hydrogen and helium, from what simulations store."""

import numpy as np

from triaxis.units import BOLTZMANN_ERG_K, HYDROGEN_FRACTION, KM_CM, MPC_CM, MSUN_G, PROTON_G


def molecular_weight(electron_abundance: np.ndarray | float) -> np.ndarray | float:
    """mu = 4 / (1 + 3X + 4X x_e), where x_e = n_e / n_H."""
    return 4 / (1 + 3 * HYDROGEN_FRACTION + 4 * HYDROGEN_FRACTION * electron_abundance)


def temperature_k(energy_km2_s2: np.ndarray, electron_abundance: np.ndarray) -> np.ndarray:
    """T = (gamma - 1) u mu m_p / k, for gamma = 5/3."""
    kelvin = 2 / 3 * KM_CM**2 * PROTON_G / BOLTZMANN_ERG_K
    return kelvin * energy_km2_s2 * molecular_weight(electron_abundance)


def density_g_cm3(density_msun_mpc3: np.ndarray) -> np.ndarray:
    return density_msun_mpc3 * np.float64(MSUN_G / MPC_CM**3)


def hydrogen_cm3(density_msun_mpc3: np.ndarray) -> np.ndarray:
    return density_g_cm3(density_msun_mpc3) * (HYDROGEN_FRACTION / PROTON_G)


def electron_count(mass_msun: np.ndarray, electron_abundance: np.ndarray) -> np.ndarray:
    """n_e V, the number of free electrons in a cell."""
    return mass_msun * np.float64(MSUN_G * HYDROGEN_FRACTION / PROTON_G) * electron_abundance
