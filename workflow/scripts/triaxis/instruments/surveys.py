"""Incompleteness and measurement errors, applied to ideal galaxies."""

import numpy as np
from numpy.random import Generator

from triaxis.graphs.features import GalaxyColumns
from triaxis.instruments.settings import Survey


def observe_galaxies(
    ideal: GalaxyColumns, survey: Survey, offset_mpc: np.ndarray, rng: Generator
) -> GalaxyColumns:
    """The candidates that a survey would list, before members are chosen."""
    count = len(ideal["x_mpc"])
    errors = rng.normal(0, survey.velocity_error_km_s, count)
    changes = {"x_mpc": offset_mpc[0], "y_mpc": offset_mpc[1], "v_los_km_s": errors}
    measured = {name: (ideal[name] + change).astype(np.float32) for name, change in changes.items()}
    found = rng.random(count) < survey.completeness
    return {name: values[found] for name, values in (dict(ideal) | measured).items()}
