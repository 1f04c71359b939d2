"""What later stages ask of a simulation, whichever code wrote it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd

from triaxis.errors import InputError
from triaxis.simulations.files import Files
from triaxis.simulations.hdf5 import Units
from triaxis.simulations.settings import Galaxies
from triaxis.simulations.universe import Universe

# Gadget's particle types. In zoom runs, 2 and 3 are low-resolution dark matter.
KINDS = ("gas", "dark_matter", "type2", "type3", "stars", "black_holes")


class Block(Protocol):
    """Consecutive particles of one kind, few enough to hold in memory."""

    region: str  # the zoom region; empty in a periodic box
    start: int  # the first particle's index among all of its kind
    coordinates: np.ndarray  # as in the file
    to_mpc: float
    constant_mass_msun: float | None

    def has(self, field: str) -> bool: ...

    def read(self, field: str, rows: np.ndarray) -> np.ndarray:
        """A field's physical values, in double precision."""


class Simulation(Protocol):
    files: Files
    universe: Universe
    units: Units
    is_mock: bool
    excluded: dict[str, int]  # clusters that `clusters` left out, by reason

    def clusters(self, min_mass_msun: float) -> pd.DataFrame:
        """One row per cluster, in the order of `group_id`."""

    def subhalos(self, clusters: pd.DataFrame) -> pd.DataFrame:
        """Every subhalo of the clusters, with its position relative to the cluster's centre."""

    def galaxies(self, settings: Galaxies) -> Iterator[pd.DataFrame]:
        """Every galaxy of the simulation, in batches, with its position in the box."""

    def blocks(self, kind: str, part: int, parts: int) -> Iterator[Block]:
        """The particles of one of `parts` consecutive stretches of the snapshot."""

    def check_snapshot(self) -> dict[str, bool]:
        """Fail on an incomplete snapshot. Returns which optional gas fields it has."""


def too_light(folder: Path, min_mass_msun: float, heaviest_msun: float) -> InputError:
    return InputError(
        f"No group in {folder} is above selection.min_mass_msun = {min_mass_msun:.3g}. The "
        f"heaviest has {heaviest_msun:.3g} Msun."
    )


def check_radii(clusters: pd.DataFrame, universe: Universe, folder: Path) -> None:
    """M200c and R200c agree only if the units, h and the epoch were all read rightly."""
    expected = universe.radius_mpc(clusters.m200c_msun.to_numpy(), 200)
    ratio = np.median(clusters.r200c_mpc / expected)
    if abs(ratio - 1) > 0.02:
        raise InputError(
            f"In {folder}, R200c is {ratio:.3g} times what M200c implies. Either the headers' "
            "units or cosmology are wrong, or the halos are not at 200 times the critical density."
        )
