"""The tables that the catalogue stage stores."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from triaxis.errors import InputError
from triaxis.simulations.base import Simulation
from triaxis.simulations.settings import Galaxies, Source
from triaxis.simulations.universe import XYZ


def provenance(simulation: Simulation, source: Source) -> dict[str, Any]:
    """What `clusters.parquet` records about its origin."""
    return {
        "name": source.name,
        "mock": simulation.is_mock,
        "has_snapshot": bool(simulation.files.snapshot),
        "snapshot": simulation.files.number,
        "universe": asdict(simulation.universe),
        "excluded": simulation.excluded,
    }


def nearby_galaxies(
    simulation: Simulation, clusters: pd.DataFrame, settings: Galaxies
) -> pd.DataFrame:
    """The clusters' members, and the galaxies that their cylinders can hold in some view."""
    universe = simulation.universe
    reach = np.hypot(settings.cylinder_radius_mpc, settings.cylinder_depth_mpc / 2)
    centres = KDTree(universe.wrap(clusters[XYZ].to_numpy()), boxsize=universe.box_mpc)
    tables = []
    for table in simulation.galaxies(settings):
        distance, _ = centres.query(
            universe.wrap(table[XYZ].to_numpy()), distance_upper_bound=reach
        )
        tables.append(table[np.isfinite(distance) | table.host_id.isin(clusters.group_id)])
    galaxies = pd.concat(tables, ignore_index=True)
    if (dark := galaxies.l_v_lsun <= 0).any():
        raise InputError(
            f"Subhalo {galaxies.subhalo_id[dark].iloc[0]} has stars but no light. To ignore the "
            "photometry, set `fields: {photometry: null}` and galaxies.mass_to_light."
        )
    return galaxies
