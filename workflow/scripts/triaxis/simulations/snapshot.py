"""Chunked HDF5 snapshots, read in blocks."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import h5py
import numpy as np

from triaxis.errors import InputError
from triaxis.simulations import hdf5
from triaxis.simulations.base import KINDS
from triaxis.simulations.universe import Universe

BLOCK_ROWS = 1 << 20

_POSITIVE = ("mass", "density", "smoothing_length")
# The powers of a and h that the conversions assume. Files that state theirs are checked.
_SCALINGS = {"Coordinates": (1, -1), "mass": (0, -1), "density": (-3, 2), "internal_energy": (0, 0)}


class Snapshot:
    def __init__(
        self, paths: Sequence[Path], names: hdf5.Names, universe: Universe, units: hdf5.Units
    ) -> None:
        self.paths, self.names, self.universe, self.units = paths, names, universe, units
        with hdf5.opened(paths[0]) as file:
            hdf5.check_chunk_count(paths, int(hdf5.attribute(file, "NumFilesPerSnapshot")))
            self.totals = _per_kind(file, "NumPart_Total")
            if "NumPart_Total_HighWord" in file["Header"].attrs:
                self.totals += _per_kind(file, "NumPart_Total_HighWord") << 32
            self.mass_table = np.asarray(hdf5.attribute(file, "MassTable")) * units.mass_msun
        counts = []
        for path in paths:
            with hdf5.opened(path) as file:
                hdf5.check_epoch(file, universe, units)
                counts.append(_per_kind(file, "NumPart_ThisFile"))
        self.counts = np.array(counts)
        self.starts = np.cumsum(self.counts, axis=0) - self.counts
        if (self.counts.sum(axis=0) != self.totals).any():
            raise InputError(
                f"The chunks in {paths[0].parent} hold {self.counts.sum(axis=0).tolist()} "
                f"particles, not the {self.totals.tolist()} that their headers announce."
            )

    def blocks(self, kind: str, part: int, parts: int) -> Iterator["SnapshotBlock"]:
        number = KINDS.index(kind)
        total = int(self.totals[number])
        begin, end = total * part // parts, total * (part + 1) // parts
        for path, start, count in self._chunks_with(number):
            low, high = max(begin - start, 0), min(end - start, count)
            if low >= high:
                continue
            with hdf5.opened(path) as file:
                if not _is_matter(file, number):
                    continue
                for row in range(low, high, BLOCK_ROWS):
                    yield SnapshotBlock(self, file, number, start, row, min(row + BLOCK_ROWS, high))

    def check(self) -> dict[str, bool]:
        """Every chunk has every field that will be read, at the length its header gives."""
        optional = {"gas": bool(self.totals[0]), "metallicity": False}
        for number in range(len(KINDS)):
            for path, _, count in self._chunks_with(number):
                with hdf5.opened(path) as file:
                    if not _is_matter(file, number):
                        continue
                    fields = ["Coordinates", *([] if self.mass_table[number] else ["mass"])]
                    if number == 0:
                        optional["metallicity"] |= self.names.has(file, "PartType0", "metallicity")
                        fields += ["density", "internal_energy"]
                        fields += ["electron_abundance", "star_formation_rate"]
                        fields += ["metallicity"] * optional["metallicity"]
                    for field in fields:
                        if not self.names.declared_absent(field):
                            dataset = self.names.dataset(file, f"PartType{number}", field)
                            _check_dataset(dataset, field, count)
        return optional

    def _chunks_with(self, number: int) -> Iterator[tuple[Path, int, int]]:
        for k in np.flatnonzero(self.counts[:, number]).tolist():
            yield self.paths[k], int(self.starts[k, number]), int(self.counts[k, number])


class SnapshotBlock:
    region = ""

    def __init__(
        self, snapshot: Snapshot, file: h5py.File, number: int, offset: int, low: int, high: int
    ) -> None:
        self._file, self._group, self._low = file, f"PartType{number}", low
        self._names, units = snapshot.names, snapshot.units
        self._units = units
        self.start = offset + low
        self.to_mpc = units.length_mpc
        self.constant_mass_msun = float(snapshot.mass_table[number]) or None
        dataset = self._names.dataset(file, self._group, "Coordinates")
        self.coordinates = hdf5.finite(dataset[low:high], dataset)

    def has(self, field: str) -> bool:
        return self._names.has(self._file, self._group, field)

    def read(self, field: str, rows: np.ndarray) -> np.ndarray:
        if field == "mass" and self.constant_mass_msun:
            return np.full(len(rows), self.constant_mass_msun)
        dataset = self._names.dataset(self._file, self._group, field)
        first = rows.min()
        stretch = dataset[self._low + first : self._low + rows.max() + 1]
        if stretch.ndim == 2:  # metallicity by element: the first column is the total
            stretch = stretch[:, 0]
        values = hdf5.finite(stretch[rows - first], dataset)
        return to_physical(values, field, self._units, f"{self._file.filename}: {dataset.name}")


def to_physical(values: np.ndarray, field: str, units: hdf5.Units, where: str) -> np.ndarray:
    least = values.min()
    if (field in _POSITIVE and least <= 0) or (field == "internal_energy" and least < 0):
        raise InputError(f"{where}: {field} must be positive, but one is {least:g}.")
    factors = {
        "mass": units.mass_msun,
        "density": units.mass_msun / units.length_mpc**3,
        "internal_energy": units.velocity_km_s**2,
        "smoothing_length": units.length_mpc,
    }
    return np.multiply(values, factors.get(field, 1.0), dtype=np.float64)


def _per_kind(file: h5py.File, name: str) -> np.ndarray:
    values = np.asarray(hdf5.attribute(file, name)).astype(np.int64)[: len(KINDS)]
    return np.pad(values, (0, len(KINDS) - len(values)))


def _is_matter(file: h5py.File, number: int) -> bool:
    """IllustrisTNG keeps tracers, which have no positions, as type 3."""
    return number != 3 or "PartType3/Coordinates" in file


def _check_dataset(dataset: h5py.Dataset, field: str, count: int) -> None:
    where = f"{dataset.file.filename}: {dataset.name}"
    if len(dataset) != count:
        raise InputError(f"{where} has {len(dataset)} rows, but the header announces {count}.")
    if field in _SCALINGS and dataset.attrs.get("to_cgs", 0):
        stated = tuple(float(dataset.attrs.get(key, 0)) for key in ("a_scaling", "h_scaling"))
        if stated != _SCALINGS[field]:
            raise InputError(
                f"{where} scales with powers {stated} of a and h; expected {_SCALINGS[field]}."
            )
