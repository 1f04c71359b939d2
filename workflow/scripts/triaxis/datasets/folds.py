"""Cross-validation folds that keep every appearance of a halo together."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from triaxis.datasets.settings import Folds
from triaxis.errors import InputError
from triaxis.simulations.universe import XYZ, Universe


class Split(NamedTuple):
    """Rows of a table."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def assign_folds(catalogs: dict[str, tuple[pd.DataFrame, Universe]], folds: Folds) -> pd.DataFrame:
    """Stratify by mass: go down the families from the heaviest, dealing one to each fold."""
    table = pd.concat([c.assign(simulation=name) for name, (c, _) in catalogs.items()])
    table = table.reset_index(drop=True)
    table["family"] = _families(table, list(catalogs.values()), folds.same_halo_mpc)
    families = table.groupby("family").m200c_msun.max().sort_values(ascending=False).index
    if len(families) < folds.count:
        raise InputError(
            f"There are {len(families)} independent clusters for {folds.count} folds. "
            "Lower selection.min_mass_msun or folds.count."
        )
    rng = np.random.default_rng(folds.seed)
    dealt = np.concatenate([rng.permutation(folds.count) for _ in families[:: folds.count]])
    table["fold"] = table.family.map(dict(zip(families, dealt, strict=False)))
    return table[["simulation", "group_id", "m200c_msun", "r200c_mpc", "family", "fold"]]


def split(table: pd.DataFrame, fold: int, count: int, simulations: Sequence[str] | None) -> Split:
    """Test on `fold` in every simulation, validate on the next fold, and train on the rest."""
    test, validation = table.fold == fold, table.fold == (fold + 1) % count
    seen = table.simulation.isin(simulations or table.simulation.unique())
    rows = Split(*map(np.flatnonzero, (seen & ~test & ~validation, seen & validation, test)))
    for name, part in rows._asdict().items():
        if not len(part):
            raise InputError(
                f"Fold {fold} has no usable cluster in its {name} set. Lower "
                "selection.min_mass_msun, folds.min_galaxies or folds.count."
            )
    return rows


def _families(
    table: pd.DataFrame, catalogs: list[tuple[pd.DataFrame, Universe]], link_mpc: float
) -> np.ndarray:
    """Link the clusters of a zoom region, and those at one place in boxes of one size.

    The second finds a halo in other snapshots or re-simulations. In unrelated boxes it links a
    few strangers, which does no harm.
    """
    regions = table[table.region != ""].groupby("region").groups.values()
    links = [(rows[0], row) for rows in regions for row in rows]
    boxes, first = [], 0
    for clusters, universe in catalogs:
        side = universe.box_mpc / universe.scale_factor
        places = universe.wrap(clusters[XYZ].to_numpy()) / universe.box_mpc
        boxes.append((first, side, KDTree(places % 1, boxsize=1)))
        first += len(clusters)
    for (first_a, side_a, tree_a), (first_b, side_b, tree_b) in combinations(boxes, 2):
        if np.isclose(side_a, side_b, rtol=0.02):
            matches = tree_a.query_ball_tree(tree_b, link_mpc / side_a)
            links += [(first_a + i, first_b + j) for i, near in enumerate(matches) for j in near]
    a, b = np.array(links, np.int64).reshape(-1, 2).T
    graph = coo_array((np.ones(len(a)), (a, b)), shape=(len(table), len(table)))
    return np.asarray(connected_components(graph, directed=False)[1])
