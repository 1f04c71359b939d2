"""True mass profiles, dynamical state and lensing bias, from all particles."""

import numpy as np
import pandas as pd

from triaxis.cutouts.store import CutoutReader, all_matter
from triaxis.geometry.overdensity import overdensity_masses
from triaxis.geometry.settings import Views
from triaxis.geometry.views import rotations
from triaxis.profiles import columns
from triaxis.profiles.hydrostatic import hydrostatic_masses
from triaxis.profiles.nfw import fit_concentration
from triaxis.progress import progress
from triaxis.simulations.universe import XYZ, Universe

_COLUMNS = [
    *columns.TOTAL, *columns.GAS, *columns.masses("xray"), *columns.masses("sz"),
    "concentration", "substructure_fraction", "centre_offset_r200c", "relaxation",
]  # fmt: skip


def measure_profiles(
    cutouts: CutoutReader,
    clusters: pd.DataFrame,
    subhalos: pd.DataFrame,
    universe: Universe,
    views: Views,
    reach_r200c: float,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table with a row per cluster, and the projected mass ratio per cluster and view.

    A cluster is left out if it is too coarse to have gas within its highest overdensity.
    """
    overdensities = np.array(columns.OVERDENSITIES)
    satellites = subhalos[~subhalos.central]
    satellites_of = satellites.groupby("group_id").indices
    ids, rows, ratios = [], [], []
    for cluster in progress(clusters.to_dict("records"), "profiles"):
        group_id, r200c = cluster["group_id"], cluster["r200c_mpc"]
        kinds = cutouts.read_all(group_id)
        matter, gas = all_matter(kinds), kinds["gas"]
        radius = np.linalg.norm(matter["position_mpc"], axis=1)
        near = radius < reach_r200c * r200c
        position, mass, radius = (
            matter["position_mpc"][near],
            matter["mass_msun"][near],
            radius[near],
        )
        total = overdensity_masses(radius, mass, universe, overdensities)
        radii = universe.radius_mpc(total, overdensities)
        shell = np.searchsorted(radii[::-1], np.linalg.norm(gas["position_mpc"], axis=1))
        gas_mass = np.cumsum(np.bincount(shell, gas["mass_msun"], len(radii) + 1))[-2::-1]
        if gas_mass[-1] <= 0:
            continue
        hydrostatic = hydrostatic_masses(gas, r200c, universe)
        own = satellites.iloc[satellites_of.get(group_id, [])]
        bound = own.mass_msun[np.linalg.norm(own[XYZ], axis=1) < r200c].sum() / total[0]
        inside = radius < r200c
        centre = np.average(position[inside].astype(float), axis=0, weights=mass[inside])
        offset = float(np.linalg.norm(centre)) / r200c
        state = [fit_concentration(total), bound, offset, relaxation(bound, offset)]
        ids.append(group_id)
        rows.append([*total, *gas_mass, *hydrostatic["xray"], *hydrostatic["sz"], *state])
        aperture = radii[columns.OVERDENSITIES.index(500)]
        sight_lines = rotations(group_id, views)[:, 2]
        ratios.append(projected_mass_ratio(position, mass, aperture, sight_lines))
    group_ids = pd.Index(ids, np.int64, name="group_id")
    per_view = pd.MultiIndex.from_product(
        [group_ids, range(views.count)], names=["group_id", "view"]
    )
    return (
        pd.DataFrame(rows, group_ids, _COLUMNS, float).reset_index(),
        per_view.to_frame(index=False).assign(projected_mass_ratio=np.ravel(ratios)),
    )


def relaxation(substructure_fraction: float, centre_offset_r200c: float) -> float:
    """chi of De Luca et al. 2021. A cluster is relaxed if it is 1 or more."""
    disturbance = ((substructure_fraction / 0.1) ** 2 + (centre_offset_r200c / 0.1) ** 2) / 2
    return float(max(disturbance, 1e-12) ** -0.5)


def projected_mass_ratio(
    position_mpc: np.ndarray, mass_msun: np.ndarray, aperture_mpc: float, sight_lines: np.ndarray
) -> np.ndarray:
    """The mass in a cylinder, over what it would be with every particle spread on its sphere."""
    r2 = np.einsum("ij,ij->i", position_mpc, position_mpc)
    mass, outside = mass_msun.astype(float), np.maximum(r2 - aperture_mpc**2, 0)
    spherical = mass @ (1 - np.sqrt(outside / np.maximum(r2, 1e-12)))
    lines = sight_lines.astype(position_mpc.dtype)
    return np.array([mass @ ((position_mpc @ line) ** 2 >= outside) for line in lines]) / spherical
