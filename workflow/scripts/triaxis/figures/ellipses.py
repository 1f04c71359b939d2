"""A projected tensor on a figure."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

_TURN = np.linspace(0, 2 * np.pi, 100)


def draw_ellipse(axes: Axes, centre: ArrayLike, q: np.ndarray, **style: Any) -> None:
    """Its semi-axes are the square roots of the eigenvalues of the tensor's part on the sky."""
    values, vectors = np.linalg.eigh(q[:2, :2])
    outline = vectors * np.sqrt(np.maximum(values, 0)) @ [np.cos(_TURN), np.sin(_TURN)]
    axes.plot(*(outline.T + centre).T, **style)
