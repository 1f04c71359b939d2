"""Headers, units and datasets of the HDF5 files of Gadget-4 and AREPO."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from triaxis.errors import InputError
from triaxis.simulations.files import missing_chunks
from triaxis.simulations.universe import Universe
from triaxis.units import KM_CM, MPC_CM, MSUN_G

# The names that a quantity goes by, where they vary between codes or config may change them.
ALIASES = {
    "m200c": ("Group_M_Crit200",),
    "r200c": ("Group_R_Crit200",),
    "m500c": ("Group_M_Crit500",),
    "host": ("SubhaloGroupNr", "SubhaloGrNr"),
    "photometry": ("SubhaloStellarPhotometrics",),
    "mass": ("Masses",),
    "density": ("Density",),
    "internal_energy": ("InternalEnergy",),
    "electron_abundance": ("ElectronAbundance",),
    "star_formation_rate": ("StarFormationRate",),
    "metallicity": ("GFM_Metallicity", "Metallicity"),
    "smoothing_length": ("SmoothingLength",),
    "wind_time": ("DelayTime",),
    "formation_time": ("GFM_StellarFormationTime",),
}


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    """Open a chunk without locking it: simulations lie on shared, read-only file systems."""
    try:
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except OSError as error:
        raise InputError(f"{path} cannot be read. Is it truncated? ({error})") from error


def attribute(file: h5py.File, *names: str) -> Any:
    """The first of `names` found in `Header`, then in `Parameters`."""
    for group in ("Header", "Parameters"):
        for name in names:
            if group in file and name in file[group].attrs:
                return file[group].attrs[name]
    raise InputError(f"{file.filename} has no {' or '.join(names)} in its Header or Parameters.")


def check_chunk_count(paths: Sequence[Path], expected: int) -> None:
    if len(paths) < expected:
        raise missing_chunks(paths[0], list(range(len(paths), expected)))
    if len(paths) > expected:
        raise InputError(f"{paths[0]} announces {expected} chunks, but {paths[-1]} exists too.")


@dataclass(frozen=True)
class Units:
    """Factors from a file's values to physical ones."""

    length_mpc: float
    mass_msun: float
    velocity_km_s: float


def gadget_units(box_size: float, h: float, a: float) -> Units:
    """For files that state none. Clusters need a box over 20 Mpc, and none is over 20 Gpc."""
    return Units((1e-3 if box_size > 2e4 else 1) * a / h, 1e10 / h, 1.0)


def read_universe(file: h5py.File, assume_units: bool = False) -> tuple[Universe, Units]:
    parameters = file["Parameters"].attrs if "Parameters" in file else {}
    if not parameters.get("ComovingIntegrationOn", 1):
        raise InputError(f"{file.filename} is not from a cosmological run.")
    h, a = float(attribute(file, "HubbleParam")), float(attribute(file, "Time"))
    if assume_units and "UnitLength_in_cm" not in {*parameters, *file["Header"].attrs}:
        units = gadget_units(attribute(file, "BoxSize"), h, a)
    else:
        units = Units(
            float(attribute(file, "UnitLength_in_cm")) / MPC_CM * a / h,
            float(attribute(file, "UnitMass_in_g")) / MSUN_G / h,
            float(attribute(file, "UnitVelocity_in_cm_per_s")) / KM_CM,
        )
    # Gadget-4 can run in units without h: HubbleParam is then 1, and Hubble holds H0.
    rate = units.velocity_km_s / (units.length_mpc * h / a)
    hubble = float(parameters["Hubble"]) * rate if "Hubble" in parameters else 100
    universe = Universe(
        h=h * hubble / 100,
        omega_matter=float(attribute(file, "Omega0")),
        omega_lambda=float(attribute(file, "OmegaLambda")),
        scale_factor=a,
        box_mpc=float(attribute(file, "BoxSize")) * units.length_mpc,
    )
    return universe, units


def check_epoch(file: h5py.File, universe: Universe, units: Units) -> None:
    a = float(attribute(file, "Time"))
    box = float(attribute(file, "BoxSize")) * units.length_mpc
    if not (
        math.isclose(a, universe.scale_factor, rel_tol=1e-5)
        and math.isclose(box, universe.box_mpc, rel_tol=1e-5)
    ):
        raise InputError(
            f"{file.filename} belongs to another output: it has a = {a:.5f} and a box of "
            f"{box:.6g} Mpc, and the group catalogue has a = {universe.scale_factor:.5f} and "
            f"{universe.box_mpc:.6g} Mpc."
        )


class Names:
    """Finds datasets by their usual names, or by those given under a simulation's `fields`."""

    def __init__(self, renamed: Mapping[Any, str | None]) -> None:
        self.renamed = renamed

    def _candidates(self, field: str) -> tuple[str, ...]:
        if field not in self.renamed:
            return ALIASES.get(field, (field,))
        name = self.renamed[field]
        return (name.rsplit("/", 1)[-1],) if name else ()

    def declared_absent(self, field: str) -> bool:
        return not self._candidates(field)

    def has(self, file: h5py.File, group: str, field: str) -> bool:
        """A field that config names counts as present, so that a misspelling is an error."""
        present = any(f"{group}/{name}" in file for name in self._candidates(field))
        return present or bool(self.renamed.get(field))

    def dataset(self, file: h5py.File, group: str, field: str) -> h5py.Dataset:
        for name in self._candidates(field):
            if f"{group}/{name}" in file:
                return file[group][name]
        message = f"{file.filename} has no {group}/{' or '.join(self._candidates(field))}."
        if field in ALIASES and field not in ("host", "mass"):
            message += f" If it has another name, set `fields: {{{field}: NAME}}` in `simulations`."
        if field in ("electron_abundance", "star_formation_rate"):
            message += f" For a run without cooling, set `fields: {{{field}: null}}`."
        raise InputError(message)


def finite(values: np.ndarray, dataset: h5py.Dataset) -> np.ndarray:
    if not np.isfinite(values).all():
        raise InputError(f"{dataset.file.filename}: {dataset.name} holds NaN or infinite values.")
    return values
