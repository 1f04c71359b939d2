"""A view is a rotation. In its frame x and y span the sky, and z points away from the observer."""

import numpy as np
from scipy.spatial.transform import Rotation

from triaxis.geometry.settings import Views


def rotations(group_id: int, views: Views) -> np.ndarray:
    """A cluster's views, (count, 3, 3). View 0 looks along the box's z axis.

    The others are isotropic, and depend on neither the job nor the number of views.
    """
    quaternions = np.random.default_rng([views.seed, group_id]).normal(size=(views.count, 4))
    quaternions[0] = (0, 0, 0, 1)
    return Rotation.from_quat(quaternions).as_matrix()


def rotate(vectors: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """Positions or velocities (..., n, 3) in the frame of a view."""
    return vectors @ np.swapaxes(rotation, -1, -2)


def rotate_tensors(tensors: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """R Q R^T, which rotates each index of a symmetric tensor as a vector."""
    return rotate(np.swapaxes(rotate(tensors, rotation), -1, -2), rotation)
