"""The table of predictions that every shape model and baseline writes."""

import numpy as np
import pandas as pd

from triaxis.geometry.shape import AXES, ORIENTATIONS

TARGETS = [*AXES, "b_over_a", "c_over_a", "eps_plus", "eps_cross", "delta_eps"]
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
