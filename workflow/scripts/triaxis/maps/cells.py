"""What each gas cell adds to the four images (Delgado et al., section 2.2.2)."""

import numpy as np

from triaxis.cutouts.store import Particles
from triaxis.maps.emissivity import Emissivity
from triaxis.maps.settings import Gas
from triaxis.simulations import plasma
from triaxis.units import BOLTZMANN_ERG_K, ELECTRON_ERG, MPC_CM, STERADIAN_ARCSEC2, THOMSON_CM2


def smoothing_length_mpc(gas: Particles, settings: Gas) -> np.ndarray:
    """SPH particles have their own. A Voronoi cell gets a multiple of its radius, as in yt."""
    if "smoothing_length_mpc" in gas:
        return gas["smoothing_length_mpc"]
    volume = gas["mass_msun"] / gas["density_msun_mpc3"]
    return settings.smoothing_factor * np.cbrt(volume * (3 / (4 * np.pi)))


def emits_xrays(gas: Particles, settings: Gas) -> np.ndarray:
    return (
        (gas["temperature_k"] > settings.min_temperature_k)
        & (plasma.density_g_cm3(gas["density_msun_mpc3"]) < settings.max_density_g_cm3)
        & ~gas["star_forming"]
    )


def compton_mpc2(gas: Particles) -> np.ndarray:
    """Eq. 8 integrated over the cell: sigma_T n_e V kT / (m_e c^2)."""
    electrons = plasma.electron_count(gas["mass_msun"], gas["electron_abundance"])
    scale = THOMSON_CM2 * BOLTZMANN_ERG_K / ELECTRON_ERG / MPC_CM**2
    return scale * electrons * gas["temperature_k"] * ~gas["star_forming"]


def cell_values(
    gas: Particles, emissivity: Emissivity, redshift: float, settings: Gas
) -> np.ndarray:
    """(cells, 4): photons/s/cm^2/arcsec^2 in three bands and Compton y, each times Mpc^2."""
    if "metal_fraction" in gas:
        metallicity = gas["metal_fraction"] / settings.solar_metal_fraction
    else:
        metallicity = np.full(len(gas["mass_msun"]), settings.metallicity_solar or 0.0)
    electrons = plasma.electron_count(gas["mass_msun"], gas["electron_abundance"])
    emission_measure = electrons * plasma.hydrogen_cm3(gas["density_msun_mpc3"])
    dimming = 4 * np.pi * STERADIAN_ARCSEC2 * (1 + redshift) ** 3 * MPC_CM**2
    weight = emission_measure * emits_xrays(gas, settings) / dimming
    xrays = emissivity(gas["temperature_k"], metallicity) * weight[:, None]
    return np.column_stack([xrays, compton_mpc2(gas)])
