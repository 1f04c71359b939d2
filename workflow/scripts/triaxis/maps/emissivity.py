"""Photon emissivity per band: two curves in temperature, for primordial gas and for metals."""

from dataclasses import dataclass

import h5py
import numpy as np
import pandas as pd
from scipy.special import k0e

from triaxis.errors import InputError
from triaxis.maps.settings import BANDS, Xray
from triaxis.units import HYDROGEN_FRACTION, KEV_ERG, KEV_K

LOG_TEMPERATURES = np.linspace(4, 10, 1201)

# Free-free emission, 6.8e-38 Z^2 n_e n_i T^-1/2 g exp(-E/kT) erg/s/cm^3/Hz (Rybicki & Lightman
# 1979, eq. 5.14b), divided by Planck's constant. Helium adds (1 - X) / X to hydrogen's Z^2 n_i.
_FREE_FREE = 6.842e-38 / 6.62607e-27 / HYDROGEN_FRACTION


@dataclass(frozen=True)
class Emissivity:
    """Photons cm^3/s per n_e n_H, emitted into each observed band, on `LOG_TEMPERATURES`."""

    primordial: np.ndarray  # (temperatures, 3)
    metals: np.ndarray  # per solar metallicity

    def __call__(self, temperature_k: np.ndarray, metallicity_solar: np.ndarray) -> np.ndarray:
        step = LOG_TEMPERATURES[1] - LOG_TEMPERATURES[0]
        place = np.log10(np.clip(temperature_k, 1e4, 0.9999e10) / 1e4) / step
        row = place.astype(np.intp)
        curves = np.hstack([self.primordial, self.metals])
        values = np.diff(curves, axis=0).take(row, axis=0)
        values *= (place - row)[:, None]
        values += curves.take(row, axis=0)
        return values[:, :3] + metallicity_solar[:, None] * values[:, 3:]

    def to_table(self) -> pd.DataFrame:
        columns = np.column_stack([LOG_TEMPERATURES, self.primordial, self.metals])
        names = [f"{band}_{part}_cm3_s" for part in ("primordial", "metals") for band in BANDS]
        return pd.DataFrame(columns, columns=["log10_temperature_k", *names])

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Emissivity":
        return cls(*np.hsplit(table.to_numpy()[:, 1:], 2))


def rest_frame_bands(xray: Xray) -> np.ndarray:
    return np.array([getattr(xray.bands, band) for band in BANDS]) * (1 + xray.redshift)


def free_free_spectrum(energy_kev: np.ndarray, kt_kev: np.ndarray) -> np.ndarray:
    """Photons cm^3/s/keV from hydrogen and helium, with the Born approximation's Gaunt factor."""
    u = energy_kev / kt_kev
    gaunt = np.sqrt(3) / np.pi * k0e(u / 2)
    return _FREE_FREE / np.sqrt(kt_kev * KEV_K) * gaunt * np.exp(-u) / energy_kev


def bremsstrahlung(xray: Xray) -> Emissivity:
    """The continuum alone: no lines, so metals add nothing."""
    low, high = rest_frame_bands(xray).T
    energy = np.geomspace(low, high, 400, axis=1)
    spectrum = free_free_spectrum(energy, 10 ** LOG_TEMPERATURES[:, None, None] / KEV_K)
    primordial = np.trapezoid(spectrum, energy[None], axis=2)
    return Emissivity(primordial, np.zeros_like(primordial))


def from_yt_table(xray: Xray) -> Emissivity:
    """A file in yt's format: bin edges `E`, `log_T`, and emissivities in erg cm^3/s/keV."""
    try:
        with h5py.File(str(xray.table), "r") as file:
            edges, log_t = file["E"][...], file["log_T"][...]
            spectra = [file[f"emissivity_{part}"][...] for part in ("primordial", "metals")]
    except (OSError, KeyError) as error:
        raise InputError(
            f"xray.table: {xray.table} is no yt emissivity table ({error})."
        ) from error
    if spectra[0].ndim != 2:
        raise InputError(f"xray.table: {xray.table} depends on density; use an APEC table.")
    photons = np.diff(edges) / ((edges[1:] + edges[:-1]) / 2 * KEV_ERG)
    return from_spectra(edges, log_t, spectra[0] * photons, spectra[1] * photons, xray)


def from_spectra(
    edges_kev: np.ndarray, log_t: np.ndarray, primordial: np.ndarray, metals: np.ndarray, xray: Xray
) -> Emissivity:
    """Sum binned photon spectra (temperatures, bins) over the bands, and check the result.

    As in pyXSIM, gas outside the spectra's range of temperature emits nothing.
    """
    low, high = rest_frame_bands(xray).T
    if low.min() < edges_kev[0] or high.max() > edges_kev[-1]:
        raise InputError(
            f"xray.bands reach from {low.min():.3g} to {high.max():.3g} keV in the rest frame, "
            f"but the spectra cover {edges_kev[0]:.3g} to {edges_kev[-1]:.3g} keV."
        )
    overlap = np.diff(np.clip(edges_kev[:, None], low, high), axis=0) / np.diff(edges_kev)[:, None]

    def curves(spectra: np.ndarray) -> np.ndarray:
        logs = np.log(np.maximum(spectra @ overlap, 1e-99)).T
        resampled = [np.interp(LOG_TEMPERATURES, log_t, y, -np.inf, -np.inf) for y in logs]
        return np.exp(resampled).T

    emissivity = Emissivity(curves(primordial), curves(metals))
    _check_against_free_free(emissivity, xray)
    return emissivity


def _check_against_free_free(emissivity: Emissivity, xray: Xray) -> None:
    """Hot primordial gas emits little but free-free photons, so a unit error shows here."""
    row = np.searchsorted(LOG_TEMPERATURES, 8.0)
    ratio = emissivity.primordial[row] / bremsstrahlung(xray).primordial[row]
    if not np.all(np.abs(np.log(ratio + 1e-99)) < np.log(1.3)):
        raise InputError(
            f"At 1e8 K the {xray.emissivity} emissivity of primordial gas is "
            f"{np.array2string(ratio, precision=3)} times the free-free continuum in the three "
            "bands. Its units or its normalisation (per n_e n_H) must be wrong."
        )
