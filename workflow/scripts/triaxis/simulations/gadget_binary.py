"""Gadget's binary snapshots, whose blocks pynbody finds by their tags."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from triaxis.errors import InputError
from triaxis.simulations.base import KINDS
from triaxis.simulations.hdf5 import Names, Units, gadget_units
from triaxis.simulations.snapshot import BLOCK_ROWS, to_physical
from triaxis.simulations.universe import Universe

_TAGS = {
    "Coordinates": ("POS",),
    "mass": ("MASS",),
    "density": ("RHO",),
    "internal_energy": ("U",),
    "electron_abundance": ("NE",),
    "star_formation_rate": ("SFR",),
    "metallicity": ("Zs", "Z", "GZ"),
    "smoothing_length": ("HSML",),
}


class BinarySnapshot:
    """The fields of one particle type of one file are in memory at a time, whole."""

    def __init__(self, paths: Sequence[Path], names: Names) -> None:
        from pynbody.snapshot.gadget import GadgetSnap  # slow to import

        self.path, self.names = paths[0], names
        try:
            with warnings.catch_warnings(action="ignore"):  # of blocks such as INFO
                snapshot = GadgetSnap(Path(str(self.path).removesuffix(".0")))
        except (OSError, TypeError, ValueError, KeyError, AttributeError) as error:
            raise InputError(f"{self.path} is no whole Gadget snapshot: {error!r}") from error
        # pynbody's public arrays merge particle types, and its `z` hides the metallicity block.
        self._files, header = snapshot._files, snapshot.header
        self.totals = np.array(header.npart, np.int64)
        h, a = float(header.HubbleParam), float(header.time)
        if min(h, a, header.BoxSize) <= 0:
            raise InputError(f"{self.path} is not from a cosmological run.")
        self.units: Units = gadget_units(header.BoxSize, h, a)
        box = header.BoxSize * self.units.length_mpc
        self.universe = Universe(h, float(header.Omega0), float(header.OmegaLambda), a, float(box))

    def blocks(self, kind: str, part: int, parts: int) -> Iterator["BinaryBlock"]:
        number, count = KINDS.index(kind), len(self._files)
        for file in self._files[count * part // parts : count * (part + 1) // parts]:
            fields = _Fields(self, file, number)
            for row in range(0, file.header.npart[number], BLOCK_ROWS):
                yield BinaryBlock(fields, self.units, row)

    def check(self) -> dict[str, bool]:
        gas = [_Fields(self, file, 0) for file in self._files if file.header.npart[0]]
        for fields in gas:
            for name in ("density", "internal_energy", "electron_abundance", "star_formation_rate"):
                if not fields.tag(name) and not self.names.declared_absent(name):
                    raise fields.missing(name)
        return {"gas": bool(gas), "metallicity": all(fields.tag("metallicity") for fields in gas)}


class _Fields:
    """The particles of one type in one file."""

    def __init__(self, snapshot: BinarySnapshot, file: Any, number: int) -> None:
        self._file, self._number, self._renamed = file, number, snapshot.names.renamed
        self._loaded: dict[str, np.ndarray] = {}
        self.where = f"{snapshot.path}: type {number}"
        self.constant_mass = float(file.header.mass[number])

    def tag(self, field: str) -> bytes | None:
        names = [self._renamed[field] or ""] if field in self._renamed else _TAGS.get(field, ())
        tags = [name.ljust(4).encode() for name in names]
        return next((tag for tag in tags if self._file.get_block_parts(tag, self._number)), None)

    def missing(self, field: str) -> InputError:
        return InputError(
            f"{self.where} has no block {' or '.join(_TAGS[field])}. Give its tag as "
            f"`fields: {{{field}: TAG}}` in `simulations`, or null for a run without cooling."
        )

    def __getitem__(self, field: str) -> np.ndarray:
        count = int(self._file.header.npart[self._number])
        if field == "mass" and self.constant_mass:
            return np.broadcast_to(self.constant_mass, count)
        if field not in self._loaded:
            if not (tag := self.tag(field)):
                raise self.missing(field)
            values = self._file.get_block(tag, self._number, count)[1].reshape(count, -1)
            if tag == b"Zs  ":  # the masses of 11 elements, of which the first is helium
                values = values[:, 1:].sum(axis=1, keepdims=True) / self["mass"][:, None]
            if not np.isfinite(values).all():
                raise InputError(f"{self.where}: {tag.decode()} holds NaN or infinite values.")
            self._loaded[field] = values if field == "Coordinates" else values[:, 0]
        return self._loaded[field]


class BinaryBlock:
    region = ""

    def __init__(self, fields: _Fields, units: Units, start: int) -> None:
        self._fields, self._units, self.start, self.to_mpc = fields, units, start, units.length_mpc
        self.coordinates = fields["Coordinates"][start : start + BLOCK_ROWS]
        self.constant_mass_msun = fields.constant_mass * units.mass_msun or None

    def has(self, field: str) -> bool:
        return self._fields.tag(field) is not None

    def read(self, field: str, rows: np.ndarray) -> np.ndarray:
        return to_physical(
            self._fields[field][self.start + rows], field, self._units, self._fields.where
        )
