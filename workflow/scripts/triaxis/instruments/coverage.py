"""Masks and the field of view. Simulated and observed images go through the same code."""

import numpy as np
from scipy.ndimage import gaussian_filter


def radii_mpc(pixels: int, width_mpc: float) -> np.ndarray:
    axis = (np.arange(pixels) - (pixels - 1) / 2) * width_mpc / pixels
    return np.hypot(axis, axis[:, None])


def complete(image: np.ndarray, width_mpc: float, field_radius_mpc: float | None) -> np.ndarray:
    """Blank what lies outside the field, and fill NaN pixels from the nearest good ones."""
    outside = radii_mpc(len(image), width_mpc) > (field_radius_mpc or np.inf)
    good, image = np.isfinite(image) & ~outside, np.where(outside, 0, image)
    sigma = 1.0
    while (holes := ~np.isfinite(image)).any() and sigma < 2 * len(image):
        weight = gaussian_filter(good.astype(float), sigma)
        reached = holes & (weight > 0.05 / sigma)
        image[reached] = gaussian_filter(np.where(good, image, 0), sigma)[reached] / weight[reached]
        sigma *= 2
    return image


def noise_level(image: np.ndarray, width_mpc: float, field_radius_mpc: float | None) -> float:
    """The rms of small-scale structure in the outer half of the field, bright spots aside."""
    radius = radii_mpc(len(image), width_mpc) / min(field_radius_mpc or np.inf, width_mpc / 2)
    ripple = np.abs(image - gaussian_filter(image, 1.0))[(radius > 0.5) & (radius < 0.9)]
    return (
        float(np.sqrt(np.mean(np.sort(ripple)[: -len(ripple) // 10] ** 2.0, dtype=float)))
        if len(ripple) > 10
        else 0.0
    )
