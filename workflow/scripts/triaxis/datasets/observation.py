"""What a model is given about one cluster, whether simulated or observed."""

from dataclasses import dataclass

import numpy as np

from triaxis.graphs.features import GalaxyColumns


@dataclass(frozen=True)
class Observation:
    # (4, y, x) in the units of the image files, or None without images.
    images: np.ndarray | None
    galaxies: GalaxyColumns
    redshift: float = 0.0  # zero for ideal data, which do not depend on it
