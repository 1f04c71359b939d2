"""Other packages' projection kernels, called directly. Each gives (channels, y, x) per Mpc^2."""

import numpy as np

from triaxis.maps.settings import Images


def yt_projection(
    position: np.ndarray, h: np.ndarray, values: np.ndarray, images: Images
) -> np.ndarray:
    from yt.utilities.lib.pixelization_routines import pixelize_sph_kernel_projection

    half, depth = images.width_mpc / 2, images.depth_mpc / 2
    x, y, z = np.ascontiguousarray(position.T, float)
    maps, ones = np.zeros((values.shape[1], images.pixels, images.pixels)), np.ones(len(h))
    for image, column in zip(maps, np.ascontiguousarray(values.T), strict=True):
        pixelize_sph_kernel_projection(
            image, np.zeros(image.shape, np.uint8), x, y, z, h.astype(float), ones, ones, column,
            (-half, half, -half, half, -depth, depth), _check_period=(0, 0, 0),
        )  # fmt: skip
    return maps.swapaxes(1, 2)


def swiftsimio_projection(
    position: np.ndarray, h: np.ndarray, values: np.ndarray, images: Images
) -> np.ndarray:
    """Its `fast` backend. The kernel is a Wendland C2, here with the same reach as the spline."""
    from swiftsimio.visualisation.projection_backends.fast import scatter
    from swiftsimio.visualisation.projection_backends.kernels import kernel_gamma

    inside, width = np.abs(position[:, 2]) < images.depth_mpc / 2, images.width_mpc
    x, y = (position[inside, axis].astype(float) / width + 0.5 for axis in (0, 1))
    size, peaks = (h[inside] / width / kernel_gamma).astype("f4"), values.max(axis=0)
    maps = [
        scatter(x, y, (values[inside, k] / peak).astype("f4"), size, images.pixels).T * peak
        for k, peak in enumerate(peaks)
    ]
    return np.array(maps, float) / width**2
