"""Beams, noise and masks, applied to ideal images."""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter, shift

from triaxis.instruments.coverage import complete
from triaxis.instruments.distances import mpc_per_arcmin
from triaxis.instruments.settings import Observing, XrayInstrument, YInstrument
from triaxis.maps.settings import BANDS

_FWHM_SIGMA = np.sqrt(8 * np.log(2))


def observe_images(
    ideal: np.ndarray,
    recipe: dict,
    observing: Observing,
    redshift: float,
    offset_mpc: np.ndarray,
    rng: Generator,
) -> np.ndarray:
    """The four channels as they would be measured, with backgrounds subtracted."""
    width, images = recipe["images"]["width_mpc"], ideal.copy()
    pixel_mpc = width / ideal.shape[-1]
    if offset_mpc.any():
        images = np.array(
            [shift(i, offset_mpc[::-1] / pixel_mpc, order=1, mode="nearest") for i in images]
        )
    if observing.redshift:
        images[:3] *= ((1 + recipe["xray"]["redshift"]) / (1 + redshift)) ** 3
    if observing.y:
        images[3] = _y_map(images[3], observing.y, pixel_mpc / mpc_per_arcmin(redshift), rng)
    if observing.xray:
        images[:3] = _xrays(images[:3], observing.xray, pixel_mpc / mpc_per_arcmin(redshift), rng)
    if observing.masked_fraction:
        # Blobs of any size up to the limit, drawn apart for the X-rays and for y.
        for channels in (images[:3], images[3:]):
            field = gaussian_filter(rng.normal(size=ideal.shape[1:]), 10 ** rng.uniform(-0.5, 0.7))
            channels[:, field < np.quantile(field, rng.uniform(0, observing.masked_fraction))] = (
                np.nan
            )
    if observing.masked_fraction or observing.field_radius_mpc:
        images = np.array([complete(image, width, observing.field_radius_mpc) for image in images])
    return images


def _y_map(
    y: np.ndarray, instrument: YInstrument, pixel_arcmin: float, rng: Generator
) -> np.ndarray:
    sigma = instrument.beam_arcmin / _FWHM_SIGMA / pixel_arcmin
    # Smoothing white noise by a Gaussian divides its rms by sqrt(4 pi) sigma.
    margin = min(int(3 * sigma), 2 * len(y))
    white = rng.normal(
        0, instrument.noise * np.sqrt(4 * np.pi) * sigma, np.add(y.shape, 2 * margin)
    )
    smooth = gaussian_filter(np.pad(y, margin, "edge") + white, sigma)
    return smooth[margin : margin + len(y), margin : margin + len(y)]


def _xrays(
    bands: np.ndarray, instrument: XrayInstrument, pixel_arcmin: float, rng: Generator
) -> np.ndarray:
    measured, sigma = np.zeros_like(bands), instrument.psf_arcsec / 60 / _FWHM_SIGMA / pixel_arcmin
    for band, area in instrument.area_cm2.items():
        k = BANDS.index(band)
        counts_per_unit = area * instrument.exposure_s * (60 * pixel_arcmin) ** 2
        rate = instrument.background_cts_s_arcmin2.get(band, 0.0)
        background = rate * instrument.exposure_s * pixel_arcmin**2
        counts = rng.poisson(gaussian_filter(bands[k], sigma) * counts_per_unit + background)
        measured[k] = (counts - background) / counts_per_unit
    return measured
