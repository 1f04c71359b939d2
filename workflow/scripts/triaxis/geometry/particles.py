"""Each cluster's tensors from its particles, in the box's frame."""

import numpy as np
import pandas as pd

from triaxis.cutouts.store import CutoutReader, all_matter
from triaxis.geometry.overdensity import overdensity_masses
from triaxis.geometry.tensors import COMPONENTS, iterated_ellipsoid, second_moment, to_columns
from triaxis.progress import progress
from triaxis.simulations.universe import Universe


def particle_tensors(
    cutouts: CutoutReader, clusters: pd.DataFrame, universe: Universe, reach_r200c: float
) -> pd.DataFrame:
    """One row per cluster and tracer: FoF members by kind, and the iterated ellipsoids."""
    rows = []
    for cluster in progress(clusters.to_dict("records"), "particle shapes"):
        kinds = cutouts.read_all(cluster["group_id"])
        matter = all_matter(kinds)
        tensors = {
            tracer: second_moment(p["position_mpc"][p["member"]], p["mass_msun"][p["member"]])
            for tracer, p in (("dm", kinds["dark_matter"]), ("gas", kinds["gas"]), ("all", matter))
        }
        radius, mass = np.linalg.norm(matter["position_mpc"], axis=1), matter["mass_msun"]
        radii = {
            "r200c": cluster["r200c_mpc"],
            "r500c": float(
                universe.radius_mpc(overdensity_masses(radius, mass, universe, 500), 500)
            ),
        }
        for tracer, size in radii.items():
            reach = reach_r200c * cluster["r200c_mpc"]
            tensors[tracer] = iterated_ellipsoid(matter["position_mpc"], mass, size, reach)
        rows += [
            {"group_id": cluster["group_id"], "tracer": tracer, **to_columns(tensor)}
            for tracer, tensor in tensors.items()
            if tensor is not None
        ]
    table = pd.DataFrame(rows, columns=["group_id", "tracer", *COMPONENTS])
    return table.astype({"group_id": "int64", "tracer": "str"} | dict.fromkeys(COMPONENTS, float))
