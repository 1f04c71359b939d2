"""The table of predictions that every model and baseline writes."""

import numpy as np
import pandas as pd

from triaxis.errors import InputError
from triaxis.geometry.shape import AXES, ORIENTATIONS
from triaxis.profiles.columns import GAS, TOTAL
from triaxis.profiles.nfw import fit_concentration

TARGETS = [*AXES, "b_over_a", "c_over_a", "eps_plus", "eps_cross", "delta_eps"]
MASSES = [
    *(f"{kind}_{delta}c_msun" for kind in ("total", "gas") for delta in (200, 500, 2500)),
    "concentration",
    "projected_mass_ratio",
]
WITH_RANKS = [
    *TARGETS,
    "e1z",
    "elongation",
    *MASSES,
]  # a posterior's calibration is scored on these
PROBABILITIES = [f"p_{name.lower()}" for name in ORIENTATIONS]


def shape_predictions(values: pd.DataFrame, probabilities: np.ndarray) -> pd.DataFrame:
    """Add the orientation, and axis ratios where the model predicts only lengths."""
    table = values.copy()
    for axis in "bc":
        if f"{axis}_over_a" not in table:
            table[f"{axis}_over_a"] = table[f"lambda_{axis}_mpc"] / table.lambda_a_mpc
    table[PROBABILITIES] = probabilities
    table["orientation"] = np.take(ORIENTATIONS, probabilities.argmax(axis=1))
    return table


def profile_predictions(masses_msun: np.ndarray) -> pd.DataFrame:
    """From total and then gas masses, (rows, 48)."""
    table = pd.DataFrame(masses_msun, columns=TOTAL + GAS)
    return table.assign(concentration=fit_concentration(table[TOTAL].to_numpy()))


def with_profiles(table: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
    """Those of the rows that can teach a profile."""
    kept = rows[table[TOTAL[0]].notna().to_numpy()[rows]]
    if not len(kept):
        raise InputError(
            "A fold has no cluster with gas within an overdensity of 2500, so it cannot learn "
            "profiles. Raise selection.min_mass_msun, or lower folds.count."
        )
    return kept


def is_mass(name: str) -> bool:
    return name.endswith("_msun") or name in MASSES


def on_its_scale(name: str, values: np.ndarray) -> np.ndarray:
    """Masses, and what follows from them, are judged by their logarithms."""
    return np.log(values) if is_mass(name) else values


def crps(ordered: np.ndarray, true: np.ndarray) -> np.ndarray:
    """E|X - y| - E|X - X'| / 2, for sorted draws along the last axis."""
    count = ordered.shape[-1]
    spread = ordered @ (2 * np.arange(count) + 1 - count) / count**2
    return np.asarray(np.abs(ordered - true).mean(axis=-1) - spread)
