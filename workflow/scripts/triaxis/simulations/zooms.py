"""Snapshots with AHF catalogues. Many zoom regions, as in The Three Hundred, are one simulation."""

import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from triaxis.errors import InputError
from triaxis.progress import progress
from triaxis.simulations import hdf5, photometry
from triaxis.simulations.ahf import read_halos
from triaxis.simulations.base import Block, check_radii, too_light
from triaxis.simulations.files import Files, region_of
from triaxis.simulations.gadget_binary import BinarySnapshot
from triaxis.simulations.settings import Galaxies
from triaxis.simulations.snapshot import Snapshot
from triaxis.simulations.universe import VELOCITY, XYZ

_ROWS_PER_REGION = 10**7
_UNCONTAMINATED = 0.99999  # the share of a halo's mass in high-resolution particles


@dataclass(frozen=True)
class Region:
    name: str  # empty for a single, whole box
    first_id: int
    catalog: Path
    snapshot: list[Path]


class ZoomSimulation:
    """A halo's `group_id` is its row in its catalogue, plus 1e7 times its region's number."""

    is_mock = False

    def __init__(self, files: Files, names: hdf5.Names) -> None:
        self.files, self._names = files, names
        self.excluded: dict[str, int] = {}
        paths: dict[str, list[Path]] = {}
        for path in files.snapshot:
            paths.setdefault(region_of(path), []).append(path)
        first = self._open(next(iter(paths.values())))
        self.universe, self.units = first.universe, first.units
        zoomed = len(paths) > 1 or first.totals[2:4].any()
        numbers = [int("0" + "".join(re.findall(r"\d", name)[-6:])) for name in paths]
        if len(set(numbers)) < len(numbers) or not zoomed:
            numbers = list(range(len(paths)))
        self._regions = [
            Region(name if zoomed else "", number * _ROWS_PER_REGION, catalog, chunks)
            for (name, chunks), number, catalog in zip(
                paths.items(), numbers, files.catalog, strict=True
            )
        ]

    def clusters(self, min_mass_msun: float) -> pd.DataFrame:
        hosts = self._halos[self._halos.central].rename(columns={"mass_msun": "m200c_msun"})
        heavy = hosts[hosts.m200c_msun > min_mass_msun]
        clusters = heavy[heavy.high_resolution >= _UNCONTAMINATED]
        if len(clusters) < len(heavy):
            self.excluded["contaminated by low-resolution particles"] = len(heavy) - len(clusters)
        if clusters.empty:
            clean = hosts.m200c_msun[hosts.high_resolution >= _UNCONTAMINATED]
            raise too_light(
                self.files.catalog[0].parent, min_mass_msun, clean.to_numpy().max(initial=0)
            )
        check_radii(clusters, self.universe, self.files.catalog[0].parent)
        if clusters[XYZ].max(axis=None) > 1.01 * self.universe.box_mpc:
            raise InputError(
                f"The halos in {self.files.catalog[0]} lie outside the snapshot's box."
            )
        table = clusters[["group_id", "region", "ahf_id", "m200c_msun", "r200c_mpc", *XYZ]]
        table = table.assign(subhalos=table.group_id.map(self._halos.group_id.value_counts()))
        return table.sort_values("group_id", ignore_index=True)

    def subhalos(self, clusters: pd.DataFrame) -> pd.DataFrame:
        halos = self._halos[self._halos.group_id.isin(clusters.group_id)]
        table = halos[["group_id", "subhalo_id", *XYZ, "mass_msun", "central"]].reset_index(
            drop=True
        )
        centres = clusters.set_index("group_id").loc[table.group_id, XYZ].to_numpy()
        table[XYZ] = self.universe.nearest_image(table[XYZ].to_numpy() - centres)
        return table

    def galaxies(self, settings: Galaxies) -> Iterator[pd.DataFrame]:
        origin, halos = str(self.files.catalog[0]), self._halos
        if halos.stellar_mass_msun.isna().any():
            raise InputError(f"{origin} has no column M_star, so there are no galaxies.")
        halos = halos[halos.stellar_mass_msun > settings.min_stellar_mass_msun]
        light = photometry.from_stellar_mass(
            halos.stellar_mass_msun.to_numpy(), settings.mass_to_light, origin
        )
        columns = [
            "subhalo_id",
            "group_id",
            "region",
            *XYZ,
            *VELOCITY,
            "stellar_mass_msun",
            "count_stars",
        ]
        yield halos[columns].rename(columns={"group_id": "host_id"}).assign(**light)

    def blocks(self, kind: str, part: int, parts: int) -> Iterator[Block]:
        count = len(self._regions)
        share = (part, parts) if count == 1 else (0, 1)
        mine = self._regions[count * part // parts : count * (part + 1) // parts]
        for region in self._regions if count == 1 else mine:
            for block in self._open(region.snapshot).blocks(kind, *share):
                block.region = region.name
                yield block

    def check_snapshot(self) -> dict[str, bool]:
        found = []
        for region in progress(self._regions, "regions"):
            snapshot = self._open(region.snapshot)
            if not np.allclose(astuple(snapshot.universe), astuple(self.universe), rtol=1e-4):
                raise InputError(
                    f"{region.snapshot[0]} has {snapshot.universe}, unlike the other regions."
                )
            found.append(snapshot.check())
        return {name: all(has[name] for has in found) for name in found[0]}

    def _open(self, paths: list[Path]) -> Snapshot | BinarySnapshot:
        if paths[0].suffix != ".hdf5":
            return BinarySnapshot(paths, self._names)
        with hdf5.opened(paths[0]) as file:
            universe, units = hdf5.read_universe(file, assume_units=True)
        return Snapshot(paths, self._names, universe, units)

    @cached_property
    def _halos(self) -> pd.DataFrame:
        tables = []
        for region in progress(self._regions, "catalogues"):
            stated = re.search(r"\.z(\d+\.\d+)\.AHF", region.catalog.name)
            if stated and abs(float(stated[1]) + 1 - 1 / self.universe.scale_factor) > 0.002:
                raise InputError(
                    f"{region.catalog} belongs to another output: its snapshot has "
                    f"z = {1 / self.universe.scale_factor - 1:.3f}."
                )
            halos = read_halos(region.catalog, self.universe.h, self.universe.scale_factor)
            ids = {
                "group_id": region.first_id + halos.host,
                "subhalo_id": region.first_id + halos.index,
            }
            tables.append(halos.assign(region=region.name, **ids))
        return pd.concat(tables, ignore_index=True)
