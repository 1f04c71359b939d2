"""Every view of every cluster in a shard."""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd

from triaxis.cutouts.store import CutoutReader
from triaxis.geometry.settings import Views
from triaxis.geometry.views import rotations
from triaxis.maps.cells import cell_values, smoothing_length_mpc
from triaxis.maps.emissivity import Emissivity
from triaxis.maps.projector import Projector
from triaxis.maps.settings import Gas, Images
from triaxis.progress import progress


def render(
    cutouts: CutoutReader,
    clusters: pd.DataFrame,
    emissivity: Emissivity,
    redshift: float,
    gas_settings: Gas,
    images: Images,
    views: Views,
) -> Iterator[tuple[int, np.ndarray]]:
    """Each `group_id` with its (views, 4, y, x). A cluster with a blank image is left out."""
    for group_id in progress(clusters.group_id.tolist(), "images"):
        gas = cutouts.read(group_id, "gas")
        if len(gas["mass_msun"]):
            values = cell_values(gas, emissivity, redshift, gas_settings)
            h = smoothing_length_mpc(gas, gas_settings)
            projector = Projector(gas["position_mpc"], h, values, images)
            stack = np.array([projector.project(r) for r in rotations(group_id, views)], np.float32)
            if stack.max(axis=(2, 3)).min() > 0:
                yield group_id, stack
                continue
        logging.warning("Group %d has no hot gas in its field, and is left out.", group_id)
