"""Posterior samples as a table of estimates, intervals and probabilities."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from triaxis.geometry import shape
from triaxis.geometry.tensors import COMPONENTS
from triaxis.models.predictions import shape_predictions

QUANTILES = {"q05": 0.05, "q16": 0.16, "q84": 0.84, "q95": 0.95}


def summarise(samples: Mapping[str, np.ndarray], truth: pd.DataFrame | None = None) -> pd.DataFrame:
    """Estimates are means, but medians for the masses and what follows from them.

    With `truth`, each quantity also gets the rank of its true value and its CRPS.
    """
    columns = {}
    for name, draws in samples.items():
        if name in COMPONENTS:
            continue
        ordered, count = np.sort(draws, axis=1), draws.shape[1]
        place = np.clip(np.array([0.5, *QUANTILES.values()]) * count - 0.5, 0, count - 1.001)
        low = place.astype(int)
        median, *ends = (
            ordered[:, low] + (place - low) * (ordered[:, low + 1] - ordered[:, low])
        ).T
        is_mass = name.endswith("_msun") or name in ("concentration", "projected_mass_ratio")
        columns[name] = median if is_mass else ordered.mean(axis=1)
        columns |= {f"{name}_{key}": end for key, end in zip(QUANTILES, ends, strict=True)}
        if truth is not None:
            true = truth[name].to_numpy()[:, None]
            columns[f"{name}_rank"] = np.where(
                np.isnan(true[:, 0]), np.nan, (ordered < true).mean(axis=1)
            )
            columns[f"{name}_crps"] = crps(ordered, true)
    columns["p_false_sphere"] = shape.is_false_sphere(samples["delta_eps"], samples["e1z"]).mean(
        axis=1
    )
    classes = shape.orientation_class(samples["e1z"])
    shares = [(classes == k).mean(axis=1) for k in range(len(shape.ORIENTATIONS))]
    return shape_predictions(pd.DataFrame(columns), np.column_stack(shares))


def crps(ordered: np.ndarray, true: np.ndarray) -> np.ndarray:
    """E|X - y| - E|X - X'| / 2, for sorted draws along the last axis."""
    count = ordered.shape[-1]
    return (
        np.abs(ordered - true).mean(axis=-1)
        - ordered @ (2 * np.arange(count) + 1 - count) / count**2
    )
