"""Gas with MTNG's range of cell sizes, and snapshots of any size in IllustrisTNG's layout."""

from pathlib import Path

import h5py
import numpy as np

from triaxis.simulations.universe import Universe

H, CHUNKS, M200C_MSUN = 0.6774, 8, 2e14

_GAS_MSUN, _CORE_MPC, _REACH_MPC = 8e13, 0.12, 6.9


def cluster_gas(rng: np.random.Generator, count: int) -> dict[str, np.ndarray]:
    """Cells of equal mass in a clumpy, flattened atmosphere."""
    grid = np.linspace(0, _REACH_MPC, 4000)
    shape = 1 / ((1 + (grid / _CORE_MPC) ** 2) * np.hypot(1, grid / 1.5))
    enclosed = np.cumsum(shape * 4 * np.pi * grid**2) * grid[1]
    radius = np.interp(rng.random(count) * enclosed[-1], enclosed, grid)
    position = rng.normal(size=(count, 3))
    position *= (radius / np.linalg.norm(position, axis=1))[:, None] * [1, 0.85, 0.7]
    density = np.interp(radius, grid, shape) * _GAS_MSUN / enclosed[-1] / (0.85 * 0.7)
    return {
        "position_mpc": position,
        "mass_msun": np.full(count, _GAS_MSUN / count),
        "density_msun_mpc3": density * rng.lognormal(0, 0.3, count),
        "temperature_k": 4e7 / (1 + radius) * rng.lognormal(0, 0.2, count),
        "electron_abundance": np.full(count, 1.158),
        "star_forming": np.zeros(count, bool),
    }


def write_snapshot(folder: Path, clusters: int, cells: int, outside: int, box_mpc: float) -> None:
    """`cells` per cluster, then `outside` in small clumps: the order that Subfind leaves."""
    rng, to_length, to_mass = np.random.default_rng(0), 1e3 * H, H / 1e10
    centres, total = rng.uniform(0, box_mpc, (clusters, 3)), clusters * cells + outside
    header = {"BoxSize": box_mpc * to_length, "Time": 1.0, "Redshift": 0.0, "HubbleParam": H}
    header |= {"Omega0": 0.3089, "OmegaLambda": 0.6911, "UnitLength_in_cm": 3.085678e21}
    header |= {"UnitMass_in_g": 1.989e43, "UnitVelocity_in_cm_per_s": 1e5}
    pieces = [(centre, cells) for centre in centres]
    pieces += [(None, outside // 64 + (k < outside % 64)) for k in range(64 * bool(outside))]
    (folder / "snapdir_099").mkdir(parents=True)
    for k, share in enumerate(np.array_split(np.arange(len(pieces)), CHUNKS)):
        count, at = sum(pieces[i][1] for i in share), 0
        with h5py.File(folder / f"snapdir_099/snap_099.{k}.hdf5", "w") as file:
            file.create_group("Config").attrs["VORONOI"] = 1
            counts = {"NumPart_ThisFile": [count, *[0] * 5], "NumPart_Total": [total, *[0] * 5]}
            file.create_group("Header").attrs.update(
                header | counts, NumFilesPerSnapshot=CHUNKS, MassTable=np.zeros(6)
            )
            for centre, size in (pieces[i] for i in share):
                gas = cluster_gas(rng, size if centre is not None else 1000)
                if centre is None:
                    clump = np.repeat(rng.uniform(0, box_mpc, (size // 1000 + 1, 3)), 1000, axis=0)
                    gas = {n: np.resize(v, (size, *v.shape[1:])) for n, v in gas.items()}
                    gas["position_mpc"], centre = 0.1 * gas["position_mpc"], clump[:size]
                fields = {
                    "Coordinates": (gas["position_mpc"] + centre) % box_mpc * to_length,
                    "Masses": gas["mass_msun"] * to_mass,
                    "Density": gas["density_msun_mpc3"] * to_mass / to_length**3,
                    "InternalEnergy": gas["temperature_k"] * 0.021048,
                    "ElectronAbundance": gas["electron_abundance"],
                    "StarFormationRate": np.zeros(size),
                    "GFM_Metallicity": np.full(size, 0.005),
                }
                for name, values in fields.items():
                    dataset = file.require_dataset(
                        f"PartType0/{name}", (count, *values.shape[1:]), "f4"
                    )
                    dataset[at : at + size] = values
                at += size
    radius = Universe(H, 0.3089, 0.6911, 1, box_mpc).radius_mpc(np.array(M200C_MSUN), 200)
    tables = {
        "Group/GroupPos": centres * to_length,
        "Group/Group_M_Crit200": np.full(clusters, M200C_MSUN * to_mass),
        "Group/Group_R_Crit200": np.full(clusters, radius * to_length),
        "Group/GroupLenType": np.tile([cells, *[0] * 5], (clusters, 1)),
        "Group/GroupNsubs": np.ones(clusters, int),
        "Subhalo/SubhaloPos": centres * to_length,
        "Subhalo/SubhaloGrNr": np.arange(clusters),
        "Subhalo/SubhaloMass": np.full(clusters, M200C_MSUN * to_mass),
    }
    (folder / "groups_099").mkdir()
    with h5py.File(folder / "groups_099/fof_subhalo_tab_099.0.hdf5", "w") as file:
        file.update(tables)
        counters = [
            f"{n}_{scope}" for n in ("Ngroups", "Nsubgroups") for scope in ("ThisFile", "Total")
        ]
        file.create_group("Header").attrs.update(
            header | dict.fromkeys(counters, clusters), NumFiles=1
        )
