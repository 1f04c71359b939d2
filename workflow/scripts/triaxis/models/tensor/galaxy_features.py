"""Galaxies as moments of their positions, velocities, light and axes, at a cost linear in count."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from triaxis.graphs.features import GalaxyColumns
from triaxis.models.tensor.symmetry import Kind

_RINGS = np.array([0.25, 0.6, 1.0, 1.5, 2.2])  # in units of the rms radius
_RING_SPINS = np.arange(4)
_BASIS_SPINS = (*np.repeat(_RING_SPINS, len(_RINGS)).tolist(), 0, 1, 1, 2, 2, 3, 4)
_QUANTILES = np.array([0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 1.0])
_CENTRAL_MPC = 0.03
_R, _V, _L = ("r_xy",), ("v_rad",), ("l_v",)

# Values, their spins (one for all, or one each), and what else `Kind` needs.
Block = tuple[Any, int | tuple[int, ...], dict[str, Any]]


def galaxy_features(galaxies: GalaxyColumns) -> np.ndarray:
    """(len(KINDS),), complex. With no galaxies, all are zero."""
    if not len(galaxies["x_mpc"]):
        return np.zeros(len(KINDS), np.complex64)
    return np.concatenate([values for values, _, _ in _blocks(galaxies)], dtype=np.complex64)


def _blocks(galaxies: GalaxyColumns) -> Iterator[Block]:
    z = galaxies["x_mpc"].astype(float) + 1j * galaxies["y_mpc"]
    count, r = len(z), np.abs(z)
    each = np.full(count, 1 / count)
    size = np.sqrt(each @ r**2 + 1e-4)
    u, u2, about_mean = z / size, (r / size) ** 2, z - each @ z
    radii = np.interp(_QUANTILES * (count - 1), np.arange(count), np.sort(r))
    yield np.log([count, size, *(radii + 0.02)]), 0, {"needs": _R}
    yield from _tensor(about_mean, each, _R, guide=1.0)
    yield from _tensor(z, 1 / (1 + u2), _R)
    yield from _tensor(about_mean, np.abs(about_mean) + 1e-3, _R)

    rings = np.exp(-0.5 * (((r / size)[:, None] - _RINGS) / (0.15 + 0.15 * _RINGS)) ** 2)
    waves = (z / np.maximum(r, 1e-3))[:, None] ** _RING_SPINS
    powers = np.array([u2**2, u, u * u2, u**2, u**2 * u2, u**3, u**4]) / (1 + u2 / 4)
    basis = np.hstack([(waves[:, :, None] * rings[:, None]).reshape(count, -1), powers.T])
    yield each @ basis, _BASIS_SPINS, {"needs": _R}

    v = galaxies["v_los_km_s"] - each @ galaxies["v_los_km_s"]
    sigma = np.sqrt(each @ v**2 + 100)
    w, w2, inner = v / sigma, (v / sigma) ** 2, np.exp(-u2) + 1e-9
    yield np.log([sigma, each @ np.abs(v) + 10, each @ w2**2 + 0.1]), 0, {"needs": _V}
    yield [each @ (w * w2)], 0, {"needs": _V, "odd": True}
    yield np.log([inner @ w2 / inner.sum() + 0.01, each @ (u2 * w2) + 0.01]), 0, {"needs": _R + _V}
    yield (each * w) @ basis, _BASIS_SPINS, {"needs": _R + _V, "odd": True}
    yield (each * (w2 - 1)) @ basis, _BASIS_SPINS, {"needs": _R + _V}

    # Weights that favour bright galaxies stand in for ranks, which would depend on ties.
    light = galaxies["luminosity_lsun"].astype(float) / 1e10
    satellites, typical = light * (r > _CENTRAL_MPC), each @ np.sqrt(light)
    core, heavy = light**2 / (light @ light), satellites**2 / (satellites @ satellites + 1e-6)
    yield np.log([light.sum(), light.max(), typical]), 0, {"needs": _L}
    yield (
        np.log([satellites.max() + 0.01, heavy @ r + 0.02, core @ r + 0.02]),
        0,
        {"needs": _R + _L},
    )
    yield from _tensor(z, satellites + 1e-6, _R + _L)
    yield (each * np.sqrt(satellites) / typical) @ basis, _BASIS_SPINS, {"needs": _R + _L}
    yield [heavy @ u, heavy @ u**2], (1, 2), {"needs": _R + _L}
    yield [core @ w, heavy @ w, heavy @ (w * u)], (0, 0, 1), {"needs": _R + _V + _L, "odd": True}
    yield [heavy @ w2], 0, {"needs": _R + _V + _L}

    axis = galaxies["has_axis"] * np.exp(2j * galaxies["position_angle_rad"])
    yield [axis @ (r < _CENTRAL_MPC), axis.sum() / np.sqrt(count)], 2, {"needs": (*_R, "phi")}


def _tensor(
    z: np.ndarray, weights: np.ndarray, needs: tuple[str, ...], guide: float = 0
) -> Iterator[Block]:
    """The matrix logarithm of the projected tensor, as its trace and its spin-2 part."""
    weights = weights / weights.sum()
    trace = weights @ np.abs(z) ** 2 * 1.02 + 1e-4
    ellipticity = weights @ z**2 / trace
    e = abs(ellipticity) + 1e-9
    yield [np.log(trace * np.sqrt(1 - e**2)), e], 0, {"needs": needs}
    yield [ellipticity / e * np.arctanh(e)], 2, {"needs": needs, "guide": guide}


_NAMES = ("x_mpc", "y_mpc", "v_los_km_s", "luminosity_lsun", "has_axis", "position_angle_rad")
KINDS = [
    Kind(int(spin), **rest)
    for values, spins, rest in _blocks(dict.fromkeys(_NAMES, np.ones(1)))
    for spin in np.broadcast_to(spins, len(values))
]
