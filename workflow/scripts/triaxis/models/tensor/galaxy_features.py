"""Galaxies as moments of their positions, velocities, light and axes, at a cost linear in count."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy import vecdot

from triaxis.graphs.features import GalaxyColumns
from triaxis.models.tensor.symmetry import Kind

_RINGS = np.array([0.25, 0.6, 1.0, 1.5, 2.2])  # in units of the rms radius
_RING_SPINS = np.arange(4)
_BASIS_SPINS = (*np.repeat(_RING_SPINS, len(_RINGS)).tolist(), 0, 1, 1, 2, 2, 3, 4)
_QUANTILES = np.array([0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 1.0])
_CENTRAL_MPC = 0.03
_R, _V, _L = ("r_xy",), ("v_rad",), ("l_v",)

_NAMES = ("x_mpc", "y_mpc", "v_los_km_s", "luminosity_lsun", "has_axis", "position_angle_rad")

# Values (features, clusters), their spins (one for all, or one each), and what else `Kind` needs.
Block = tuple[Any, int | tuple[int, ...], dict[str, Any]]


def galaxy_features(clusters: Sequence[GalaxyColumns]) -> np.ndarray:
    """(clusters, len(KINDS)), complex. With no galaxies, all are zero."""
    counts = np.array([len(galaxies["x_mpc"]) for galaxies in clusters])
    features, sizes = np.zeros((len(clusters), len(KINDS)), np.complex64), np.frexp(counts)[1]
    for size in np.unique(sizes[counts > 0]):  # clusters of like richness are padded to one length
        rows = np.flatnonzero(sizes == size)
        real = np.arange(counts[rows].max()) < counts[rows, None]
        columns = np.zeros((len(_NAMES), *real.shape))
        for column, name in zip(columns, _NAMES, strict=True):
            column[real] = np.concatenate([clusters[row][name] for row in rows.tolist()])
        features[rows] = np.concatenate([values for values, _, _ in _blocks(real, *columns)]).T
    return features


def _blocks(real: np.ndarray, *columns: np.ndarray) -> Iterator[Block]:
    """Arrays are (clusters, galaxies), and zero where `real` is not."""
    x, y, velocity, luminosity, has_axis, position_angle = columns
    z, count, r = x + 1j * y, real.sum(axis=1), np.hypot(x, y)
    each = real / count[:, None]
    size = np.sqrt(vecdot(each, r**2) + 1e-4)
    u, scaled, about_mean = z / size[:, None], r / size[:, None], z - vecdot(each, z)[:, None]
    u2, place = scaled**2, r.shape[1] - count + _QUANTILES[:, None] * (count - 1)
    ordered = np.sort(r).T  # the padding comes first
    below, above = (
        np.take_along_axis(ordered, f(place).astype(int), 0) for f in (np.floor, np.ceil)
    )
    yield np.log([count, size, *(below + place % 1 * (above - below) + 0.02)]), 0, {"needs": _R}
    yield from _tensor(about_mean, each, _R, guide=1.0)
    yield from _tensor(z, real / (1 + u2), _R)
    yield from _tensor(about_mean, real * (np.abs(about_mean) + 1e-3), _R)

    centres, widths = _RINGS[:, None, None], 0.15 + 0.15 * _RINGS[:, None, None]
    rings, direction = np.exp(-0.5 * ((scaled - centres) / widths) ** 2), z / np.maximum(r, 1e-3)
    waves = np.array([direction**spin for spin in _RING_SPINS.tolist()])
    powers = np.array([u2**2, u, u * u2, u**2, u**2 * u2, u**2 * u, (u**2) ** 2]) * (4 / (4 + u2))
    basis = np.concatenate([(waves[:, None] * rings).reshape(-1, *r.shape), powers])
    yield vecdot(each, basis), _BASIS_SPINS, {"needs": _R}

    v = velocity - vecdot(each, velocity)[:, None]
    sigma = np.sqrt(vecdot(each, v**2) + 100)
    w, inner = v / sigma[:, None], _unit(real * (np.exp(-u2) + 1e-9))
    w2 = w**2
    yield np.log([sigma, vecdot(each, np.abs(v)) + 10, vecdot(each, w2**2) + 0.1]), 0, {"needs": _V}
    yield [vecdot(each, w * w2)], 0, {"needs": _V, "odd": True}
    yield np.log([vecdot(inner, w2) + 0.01, vecdot(each, u2 * w2) + 0.01]), 0, {"needs": _R + _V}
    yield vecdot(each * w, basis), _BASIS_SPINS, {"needs": _R + _V, "odd": True}
    yield vecdot(each * (w2 - 1), basis), _BASIS_SPINS, {"needs": _R + _V}

    # Weights that favour bright galaxies stand in for ranks, which would depend on ties.
    light = luminosity / 1e10
    satellites, typical = light * (r > _CENTRAL_MPC), vecdot(each, np.sqrt(light))
    core, heavy = _unit(light**2), _unit(satellites**2, 1e-6)
    yield np.log([light.sum(axis=1), light.max(axis=1), typical]), 0, {"needs": _L}
    bright = [satellites.max(axis=1) + 0.01, vecdot(heavy, r) + 0.02, vecdot(core, r) + 0.02]
    yield np.log(bright), 0, {"needs": _R + _L}
    yield from _tensor(z, real * (satellites + 1e-6), _R + _L)
    yield vecdot(each * np.sqrt(satellites), basis) / typical, _BASIS_SPINS, {"needs": _R + _L}
    yield [vecdot(heavy, u), vecdot(heavy, u**2)], (1, 2), {"needs": _R + _L}
    moving = [vecdot(core, w), vecdot(heavy, w), vecdot(heavy, w * u)]
    yield moving, (0, 0, 1), {"needs": _R + _V + _L, "odd": True}
    yield [vecdot(heavy, w2)], 0, {"needs": _R + _V + _L}

    axis = has_axis * np.exp(2j * position_angle)
    aligned = [vecdot(r < _CENTRAL_MPC, axis), axis.sum(axis=1) / np.sqrt(count)]
    yield aligned, 2, {"needs": (*_R, "phi")}


def _unit(weights: np.ndarray, softening: float = 0) -> np.ndarray:
    return np.asarray(weights / (weights.sum(axis=1, keepdims=True) + softening))


def _tensor(
    z: np.ndarray, weights: np.ndarray, needs: tuple[str, ...], guide: float = 0
) -> Iterator[Block]:
    """The matrix logarithm of the projected tensor, as its trace and its spin-2 part."""
    weights = _unit(weights)
    trace = vecdot(weights, z.real**2 + z.imag**2) * 1.02 + 1e-4
    ellipticity = vecdot(weights, z**2) / trace
    e = abs(ellipticity) + 1e-9
    yield [np.log(trace * np.sqrt(1 - e**2)), e], 0, {"needs": needs}
    yield [ellipticity / e * np.arctanh(e)], 2, {"needs": needs, "guide": guide}


KINDS = [
    Kind(int(spin), **rest)
    for values, spins, rest in _blocks(np.ones((1, 1), bool), *np.ones((len(_NAMES), 1, 1)))
    for spin in np.broadcast_to(spins, len(values))
]
