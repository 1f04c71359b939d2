"""Unconstrained coordinates: any values give a valid tensor, and profiles that fall inwards."""

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline

from triaxis.geometry.tensors import COMPONENTS, from_columns
from triaxis.models.tensor.symmetry import Kind
from triaxis.profiles.columns import GAS, OVERDENSITIES, TOTAL

# The size on the sky, the depth, the shear on the sky, and the tilt that projection hides.
SHAPE_KINDS = [Kind(), Kind(), Kind(2), Kind(1, odd=True)]
SHAPE_SIZE = 6  # real numbers

KNOTS = (200, 300, 500, 800, 1400, 2500)
PROFILE_SIZE = 2 * len(KNOTS) + 1

_AT_KNOTS = [OVERDENSITIES.index(knot) for knot in KNOTS]
_ANCHOR = KNOTS.index(500)  # the best measured, so that other errors do not add to its own
_SPLINE = CubicSpline(np.log(KNOTS), np.eye(len(KNOTS)))(np.log(OVERDENSITIES)).T


def encode_shape(table: pd.DataFrame) -> np.ndarray:
    """(rows, 4), complex. Depth is z = sigma (Re(conj(tilt) u) + n), where u is the position on
    the sky with its own tensor divided out, and n has unit variance.
    """
    q = from_columns(table[list(COMPONENTS)].to_numpy())
    eigenvalues, axes = np.linalg.eigh(q[:, :2, :2])
    log_sky = axes * np.log(eigenvalues)[:, None] / 2 @ axes.transpose(0, 2, 1)
    slope = np.einsum("nij,nj,nkj,nk->ni", axes, eigenvalues**-0.5, axes, q[:, :2, 2])
    sigma = np.sqrt(np.maximum(q[:, 2, 2] - (slope**2).sum(axis=1), 1e-6 * q[:, 2, 2]))
    size = (log_sky[:, 0, 0] + log_sky[:, 1, 1]) / 2
    shear = (log_sky[:, 0, 0] - log_sky[:, 1, 1]) / 2 + 1j * log_sky[:, 0, 1]
    tilt = (slope[:, 0] + 1j * slope[:, 1]) / sigma
    return np.stack([size, np.log(sigma), shear, tilt], axis=1).astype(np.complex64)


def decode_shape(values: np.ndarray) -> np.ndarray:
    """Tensors (..., 3, 3)."""
    size, depth, shear, tilt = np.moveaxis(values.astype(np.complex128), -1, 0)
    scale, sigma, amount = np.exp(size.real), np.exp(depth.real), np.abs(shear) + 1e-12
    round_part, shear_part = scale * np.cosh(amount), scale * np.sinh(amount) / amount * shear
    trace, quadrupole = round_part**2 + np.abs(shear_part) ** 2, 2 * round_part * shear_part
    mixed = sigma * (round_part * tilt + shear_part * tilt.conj())
    xx, yy, zz = (
        trace + quadrupole.real,
        trace - quadrupole.real,
        sigma**2 * (1 + np.abs(tilt) ** 2),
    )
    return from_columns(np.stack([xx, yy, zz, quadrupole.imag, mixed.real, mixed.imag], axis=-1))


def encode_profiles(table: pd.DataFrame) -> np.ndarray:
    """For total and gas mass: log M500c and the logs of the drops between knots. Then lensing."""
    blocks = []
    for names in (TOTAL, GAS):
        logs = np.log(table[names].to_numpy()[:, _AT_KNOTS])
        blocks += [logs[:, [_ANCHOR]], np.log(np.maximum(-np.diff(logs), 5e-3))]
    return np.hstack([*blocks, np.log(table[["projected_mass_ratio"]])]).astype(np.float32)


def decode_profiles(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Total and gas masses (..., 24), and the projected mass ratio."""

    def masses(block: np.ndarray) -> np.ndarray:
        drops = np.exp(block, dtype=float) * (np.arange(len(KNOTS)) > 0)
        fallen = np.cumsum(drops, axis=-1)
        knots = block[..., :1] + fallen[..., [_ANCHOR]] - fallen
        return np.exp(np.minimum.accumulate(knots @ _SPLINE, axis=-1))

    total, gas = np.split(values[..., :-1], 2, axis=-1)
    return masses(total), masses(gas), np.exp(values[..., -1])
