"""A box written as MillenniumTNG's files: its names, units, particle order and quirks."""

from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np

from triaxis.mock.box import Box
from triaxis.mock.galaxies import magnitudes
from triaxis.mock.gas import Cells
from triaxis.mock.physics import BARYON_FRACTION, DARK_MATTER_PARTICLE_MSUN
from triaxis.simulations.base import KINDS
from triaxis.simulations.settings import Mock
from triaxis.simulations.universe import Universe
from triaxis.units import KM_CM, MPC_CM, MSUN_G

SNAPSHOT = 264

_PARTICLES = ("gas", "dark_matter", "stars")
_DATASETS = {
    "position": "Coordinates",
    "velocity": "Velocities",
    "mass": "Masses",
    "density": "Density",
    "energy": "InternalEnergy",
    "electrons": "ElectronAbundance",
    "star_formation": "StarFormationRate",
    "metals": "GFM_Metallicity",
    "formation_time": "GFM_StellarFormationTime",
}


def write(box: Box, folder: Path, settings: Mock) -> None:
    _put_in_subfind_order(box.tables)
    universe, count = box.universe, settings.chunks
    header = {"BoxSize": universe.box_mpc * universe.h, "Time": 1 - 2e-16, "Redshift": 2e-16}

    groups, subhalos = _catalog(box, np.random.default_rng([settings.seed, 1]))
    tables = {"Group": groups, "Subhalo": subhalos}
    for k, file in _chunks(folder / f"groups_{SNAPSHOT}", "fof_subhalo_tab", count, universe):
        file["Header"].attrs.update(header, NumFiles=np.int32(count))
        for (name, table), counter in zip(tables.items(), ("Ngroups", "Nsubhalos"), strict=True):
            written, total = _write_share(file, name, table, k, count)
            file["Header"].attrs[f"{counter}_ThisFile"] = np.uint64(written)
            file["Header"].attrs[f"{counter}_Total"] = np.uint64(total)

    to_mass = universe.h / 1e10
    factors = {"position": universe.h, "mass": to_mass, "density": to_mass / universe.h**3}
    for kind in _PARTICLES:
        for name in factors.keys() & box.tables[kind].keys():
            box.tables[kind][name] *= factors[name]
    snapdir = folder / f"snapdir_{SNAPSHOT}"
    for k, file in _chunks(snapdir, "snapshot", count, universe):
        here, everywhere = np.zeros((2, len(KINDS)), np.uint64)
        for kind in _PARTICLES:
            table = {_DATASETS[n]: v for n, v in box.tables[kind].items() if n in _DATASETS}
            table["ParticleIDs"] = np.arange(len(table["Coordinates"])) + (KINDS.index(kind) << 40)
            n = KINDS.index(kind)
            here[n], everywhere[n] = _write_share(file, f"PartType{n}", table, k, count)
        file["Header"].attrs.update(
            header,
            MassTable=[0, DARK_MATTER_PARTICLE_MSUN * to_mass, 0, 0, 0, 0],
            NumFilesPerSnapshot=np.int32(count),
            NumPart_ThisFile=here,
            NumPart_Total=everywhere,
        )
    for _, file in _chunks(snapdir, "snapshot-prevmostboundonly", 1, universe):
        file["Header"].attrs.update(header)


def _put_in_subfind_order(tables: dict[str, Cells]) -> None:
    """Groups by falling size; within a group, subhalo by subhalo; ungrouped particles last."""

    def reorder(name: str, order: np.ndarray) -> np.ndarray:
        for column, values in tables[name].items():
            tables[name][column] = values.take(order, axis=0)
        return np.argsort(order) if name in ("groups", "subhalos") else order

    count = len(tables["groups"]["position"])
    size = sum(np.bincount(tables[k]["group"] + 1, minlength=count + 1)[1:] for k in _PARTICLES)
    new_group = np.append(reorder("groups", np.argsort(-size, kind="stable")), count)
    for name in ("subhalos", *_PARTICLES):
        tables[name]["group"] = new_group[tables[name]["group"]]
    new_subhalo = reorder("subhalos", np.argsort(tables["subhalos"]["group"], kind="stable"))
    tables["stars"]["subhalo"] = new_subhalo[tables["stars"]["subhalo"]]
    for kind, key in (("gas", "group"), ("dark_matter", "group"), ("stars", "subhalo")):
        reorder(kind, np.argsort(tables[kind][key], kind="stable"))


def _catalog(box: Box, rng: np.random.Generator) -> tuple[Cells, Cells]:
    groups, subhalos = box.tables["groups"], box.tables["subhalos"]
    h, count, host = box.universe.h, len(groups["position"]), subhalos["group"]
    lengths = np.zeros((count, len(KINDS)), np.int32)
    for kind in _PARTICLES:
        lengths[:, KINDS.index(kind)] = np.bincount(box.tables[kind]["group"], None, count)[:count]
    per_group = np.bincount(host, minlength=count)
    central = np.cumsum(per_group) - per_group
    # Only stars are bound to satellites: the central holds its group's gas and dark matter.
    sub_lengths, masses = np.zeros((len(host), len(KINDS)), np.int32), np.zeros((len(host), 6))
    sub_lengths[central] = lengths
    sub_lengths[:, 4] = np.bincount(box.tables["stars"]["subhalo"], minlength=len(host))
    masses[:, 4] = subhalos["stellar_mass"] * (h / 1e10)
    masses[:, 1] = np.maximum(subhalos["mass"] * (h / 1e10) - masses[:, 4], 0)
    group_table = {
        "GroupPos": groups["position"] * h,
        "GroupVel": groups["velocity"],
        "GroupFirstSub": central,
        "GroupNsubs": per_group.astype(np.int32),
        "GroupLen": lengths.sum(axis=1, dtype=np.int32),
        "GroupLenType": lengths,
        "GroupOffsetType": np.cumsum(lengths, axis=0) - lengths,
    }
    for overdensity in (200, 500):
        mass = groups[f"m{overdensity}c"].astype(float)
        group_table[f"Group_M_Crit{overdensity}"] = mass * h / 1e10
        group_table[f"Group_R_Crit{overdensity}"] = box.universe.radius_mpc(mass, overdensity) * h
    return group_table, {
        "SubhaloPos": subhalos["position"] * h,
        "SubhaloVel": subhalos["velocity"],
        "SubhaloGroupNr": host,
        "SubhaloRankInGr": (np.arange(len(host)) - central[host]).astype(np.int32),
        "SubhaloMass": masses.sum(axis=1),
        "SubhaloMassType": masses,
        "SubhaloLenType": sub_lengths,
        "SubhaloOffsetType": np.cumsum(sub_lengths, axis=0) - sub_lengths,
        "SubhaloIDMostbound": np.arange(len(host)),
        "SubhaloStellarPhotometrics": magnitudes(rng, subhalos["stellar_mass"]),
    }


def _chunks(
    folder: Path, prefix: str, count: int, universe: Universe
) -> Iterator[tuple[int, h5py.File]]:
    folder.mkdir(parents=True, exist_ok=True)
    for k in range(count):
        with h5py.File(folder / f"{prefix}_{SNAPSHOT}.{k}.hdf5", "w") as file:
            file.create_group("Header")
            file.create_group("Config").attrs.update(MTNG="", TRIAXIS_MOCK="")
            file.create_group("Parameters").attrs.update(
                ComovingIntegrationOn=1,
                HubbleParam=universe.h,
                Omega0=universe.omega_matter,
                OmegaBaryon=BARYON_FRACTION * universe.omega_matter,
                OmegaLambda=universe.omega_lambda,
                UnitLength_in_cm=MPC_CM,
                UnitMass_in_g=1e10 * MSUN_G,
                UnitVelocity_in_cm_per_s=KM_CM,
            )
            yield k, file


def _write_share(file: h5py.File, name: str, table: Cells, k: int, count: int) -> tuple[int, int]:
    """Write chunk `k`'s rows, and return their number and the total. One chunk stays empty."""
    total = len(next(iter(table.values())))
    shares = np.cumsum([0, *(j != 2 for j in range(count))])
    low, high = total * shares[k : k + 2] // shares[-1]
    for column, values in table.items() if high > low else ():
        rows = values[low:high]
        if column in ("ParticleIDs", "SubhaloIDMostbound"):
            _write_six_byte_integers(file.require_group(name), column, rows)
        else:
            file[f"{name}/{column}"] = rows.astype(np.float32) if rows.dtype.kind == "f" else rows
    return high - low, total


def _write_six_byte_integers(group: h5py.Group, name: str, values: np.ndarray) -> None:
    kind = h5py.h5t.STD_U64LE.copy()
    kind.set_precision(48)
    kind.set_size(6)
    dataset = h5py.h5d.create(group.id, name.encode(), kind, h5py.h5s.create_simple(values.shape))
    dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, values.astype(np.uint64))
