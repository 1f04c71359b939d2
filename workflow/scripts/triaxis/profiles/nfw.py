"""NFW concentrations from masses at several overdensities."""

import numpy as np

from triaxis.profiles.columns import OVERDENSITIES

_CONCENTRATIONS = np.geomspace(0.5, 30, 800)


def mass_fractions(concentration: np.ndarray) -> np.ndarray:
    """M_delta / M200c at each overdensity, (concentrations, 24)."""
    x = np.geomspace(1e-4, 100, 4000)  # r / r_s
    enclosed = np.log(np.log1p(x) - x / (1 + x))
    thinness = 3 * np.log(x) - enclosed  # minus the log of the mean density, which rises with x
    log_c = np.log(concentration)[:, None]
    wanted = np.interp(log_c, np.log(x), thinness) - np.log(np.array(OVERDENSITIES) / 200)
    return np.exp(np.interp(wanted, thinness, enclosed) - np.interp(log_c, np.log(x), enclosed))


def fit_concentration(masses_msun: np.ndarray) -> np.ndarray:
    """c = R200c / r_s of profiles (..., 24), by least squares in log mass with a free M200c."""
    models = np.log(mass_fractions(_CONCENTRATIONS))
    models -= models.mean(axis=1, keepdims=True)
    logs = np.log(masses_msun).reshape(-1, len(OVERDENSITIES))
    norms = (models**2).sum(axis=1) / 2
    blocks = np.array_split(logs, len(logs) // 4096 + 1)
    best = np.concatenate([(block @ models.T - norms).argmax(axis=1) for block in blocks])
    return _CONCENTRATIONS[best].reshape(masses_msun.shape[:-1])
