"""Choosing a cluster's members. Simulated and observed galaxies go through the same code."""

import numpy as np

from triaxis.graphs.features import GalaxyColumns
from triaxis.instruments.distances import distance_modulus
from triaxis.instruments.settings import Survey
from triaxis.simulations.photometry import luminosity_lsun

_CLIP_SIGMA, _MIN_TO_CLIP = 3.0, 5


def faintest_lsun(survey: Survey, redshift: float) -> float:
    if survey.magnitude_limit is None:
        return 0.0
    absolute = survey.magnitude_limit - distance_modulus(redshift)
    return float(luminosity_lsun(absolute, survey.band))


def select_members(candidates: GalaxyColumns, survey: Survey, redshift: float) -> GalaxyColumns:
    """Apply the magnitude limit and the aperture, and centre the velocities on their mean.

    With observed membership, also keep a window in velocity and clip it at 3 sigma.
    """
    radius, v = np.hypot(candidates["x_mpc"], candidates["y_mpc"]), candidates["v_los_km_s"]
    keep = ~(candidates["luminosity_lsun"] < faintest_lsun(survey, redshift))
    keep &= radius < (survey.aperture_mpc or np.inf)
    if survey.membership == "observed":
        keep &= np.abs(v) < survey.velocity_window_km_s
        while keep.sum() >= _MIN_TO_CLIP:
            outlying = keep & (np.abs(v - v[keep].mean()) > _CLIP_SIGMA * v[keep].std())
            if not outlying.any():
                break
            keep &= ~outlying
    members = {name: values[keep] for name, values in candidates.items()}
    centred = v[keep] - (v[keep].mean() if keep.any() else 0)
    return members | {"r_xy_mpc": radius[keep], "v_los_km_s": centred}
