"""Everything that follows from a tensor in a view's frame (Delgado et al., section 2.2.1)."""

import numpy as np

AXES = ["lambda_a_mpc", "lambda_b_mpc", "lambda_c_mpc"]
MORPHOLOGIES = ["ellipsoid", "false_sphere", "spheroid"]  # the rest are ambiguous
ORIENTATIONS = ["FoV", "Partial", "LoS"]


def describe(q: np.ndarray) -> dict[str, np.ndarray]:
    """Axis lengths, ellipticities and orientation of tensors (..., 3, 3)."""
    eigenvalues, eigenvectors = np.linalg.eigh(q)
    c, b, a = np.moveaxis(np.sqrt(np.maximum(eigenvalues, 0)), -1, 0)
    xx, yy, xy = q[..., 0, 0], q[..., 1, 1], q[..., 0, 1]
    eps_plus, eps_cross = (xx - yy) / (xx + yy), 2 * xy / (xx + yy)  # eqs. 2 to 4
    eps_fov = np.hypot(eps_plus, eps_cross)  # equal to (1 - q^2) / (1 + q^2) of eqs. 5 and 6
    return {
        **dict(zip(AXES, (a, b, c), strict=True)),
        "b_over_a": b / a,
        "c_over_a": c / a,
        "eps_plus": eps_plus,
        "eps_cross": eps_cross,
        "eps_fov": eps_fov,
        "delta_eps": c / a - eps_fov,  # eq. 7
        "e1z": np.abs(eigenvectors[..., 2, 2]),
        # The extent along the line of sight over the geometric mean of the two on the sky.
        "elongation": np.sqrt(q[..., 2, 2] / np.sqrt(np.maximum(xx * yy - xy**2, 1e-300))),
    }


def orientation_class(e1z: np.ndarray) -> np.ndarray:
    """The index into `ORIENTATIONS`."""
    return np.digitize(e1z, [0.3, 0.7])


def is_false_sphere(delta_eps: np.ndarray, e1z: np.ndarray) -> np.ndarray:
    return (np.abs(delta_eps) < 0.2) & (e1z > 0.75)


def position_angle(q: np.ndarray) -> np.ndarray:
    """The angle from the x axis to the projected major axis, in radians."""
    return 0.5 * np.arctan2(2 * q[..., 0, 1], q[..., 0, 0] - q[..., 1, 1])
