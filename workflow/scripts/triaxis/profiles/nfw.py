"""NFW concentrations from masses at several overdensities."""

import numpy as np

from triaxis.profiles.columns import OVERDENSITIES

_CONCENTRATIONS = np.geomspace(0.5, 30, 60)


def mass_fractions(concentration: np.ndarray) -> np.ndarray:
    """M_delta / M200c at each overdensity, (concentrations, 24)."""
    x = np.geomspace(1e-4, 100, 4000)  # r / r_s
    enclosed = np.log(np.log1p(x) - x / (1 + x))
    thinness = 3 * np.log(x) - enclosed  # minus the log of the mean density, which rises with x
    log_c = np.log(concentration)[:, None]
    wanted = np.interp(log_c, np.log(x), thinness) - np.log(np.array(OVERDENSITIES) / 200)
    return np.exp(np.interp(wanted, thinness, enclosed) - np.interp(log_c, np.log(x), enclosed))


_MODELS = np.log(mass_fractions(_CONCENTRATIONS))
_MODELS -= _MODELS.mean(axis=1, keepdims=True)


def fit_concentration(masses_msun: np.ndarray) -> np.ndarray:
    """c = R200c / r_s of profiles (..., 24), by least squares in log mass with a free M200c."""
    logs = np.log(masses_msun).reshape(-1, len(OVERDENSITIES))
    fit = logs @ _MODELS.T - (_MODELS**2).sum(axis=1) / 2
    best = fit[:, 1:-1].argmax(axis=1) + 1
    below, at, above = (fit[np.arange(len(fit)), best + step] for step in (-1, 0, 1))
    vertex = (above - below) / np.maximum(2 * (2 * at - below - above), 1e-12)
    step = _CONCENTRATIONS[1] / _CONCENTRATIONS[0]
    return (_CONCENTRATIONS[best] * step ** np.clip(vertex, -1, 1)).reshape(masses_msun.shape[:-1])
