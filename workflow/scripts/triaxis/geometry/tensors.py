"""Second-moment tensors of sets of points."""

import numpy as np

COMPONENTS = {f"q_{a}{b}_mpc2": ("xyz".index(a), "xyz".index(b)) for a, b in
              ("xx", "yy", "zz", "xy", "xz", "yz")}  # fmt: skip

MIN_POINTS = 4  # fewer lie in a plane


def second_moment(positions: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray | None:
    """Delgado et al., eq. 1: the weighted tensor about the mean. None for too few points."""
    if (len(positions) if weights is None else np.count_nonzero(weights)) < MIN_POINTS:
        return None
    return np.cov(positions.T, aweights=weights, bias=True)


def iterated_ellipsoid(
    positions: np.ndarray, masses: np.ndarray, radius: float, reach: float
) -> np.ndarray | None:
    """The tensor of the matter inside its own ellipsoid, whose volume is that of `radius`.

    The ellipsoid stays centred on the origin. The result is None if it does not settle, or
    grows past `reach`, beyond which the particles are incomplete.
    """
    x = np.ascontiguousarray(positions.T, np.float64)
    metric, previous = np.eye(3), np.eye(3)
    for step in range(300):
        inside = np.flatnonzero(np.einsum("in,in->n", metric @ x, x) < radius**2)
        if len(inside) < 10:
            return None
        selected, weights = x.take(inside, axis=1), masses[inside].astype(np.float64)
        tensor = (selected * weights) @ selected.T / weights.sum()
        shape = tensor / np.cbrt(np.linalg.det(tensor))
        if radius * np.sqrt(np.linalg.eigvalsh(shape)[-1]) > reach:
            return None
        # With few particles, one on the surface can hop in and out for ever.
        if np.abs(shape - previous).max() < (1e-3 if step < 50 else 3e-2):
            return tensor
        metric, previous = np.linalg.inv(shape), shape
    return None


def to_columns(tensors: np.ndarray) -> dict[str, np.ndarray]:
    return {name: tensors[..., i, j] for name, (i, j) in COMPONENTS.items()}


def from_columns(columns: np.ndarray) -> np.ndarray:
    """Tensors from their six components, (..., 6), in the order of `COMPONENTS`."""
    return columns[..., [[0, 3, 4], [3, 1, 5], [4, 5, 2]]]
