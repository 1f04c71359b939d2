"""Galaxy luminosities."""

import numpy as np

from triaxis.errors import InputError
from triaxis.units import SUN_MAGNITUDE

_COLUMNS = {"v": 2, "g": 4, "r": 5}  # of U, B, V, K, g, r, i, z


def luminosity_lsun(absolute_magnitude: np.ndarray | float, band: str) -> np.ndarray:
    return np.asarray(10 ** (-0.4 * (absolute_magnitude - SUN_MAGNITUDE[band])))


def from_magnitudes(magnitudes: np.ndarray, origin: str) -> dict[str, np.ndarray]:
    """Solar luminosities per band. Starless subhalos, whose magnitude is 1e37, get zero."""
    if magnitudes.ndim != 2 or magnitudes.shape[1] != 8:
        raise InputError(
            f"{origin}: expected magnitudes in eight bands (U, B, V, K, g, r, i, z), but the shape "
            f"is {magnitudes.shape}. Set `fields: {{photometry: null}}` and galaxies.mass_to_light."
        )
    return {
        f"l_{band}_lsun": luminosity_lsun(magnitudes[:, column], band)
        for band, column in _COLUMNS.items()
    }


def from_stellar_mass(
    stellar_mass_msun: np.ndarray, mass_to_light: float | None, origin: str
) -> dict[str, np.ndarray]:
    if mass_to_light is None:
        raise InputError(
            f"{origin} has no photometry (SubhaloStellarPhotometrics). Set galaxies.mass_to_light "
            "to a constant in solar units, such as 3."
        )
    return {f"l_{band}_lsun": stellar_mass_msun / mass_to_light for band in _COLUMNS}
