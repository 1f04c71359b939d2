"""The stored images, galaxies and labels of several simulations, row by row."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from triaxis.datasets.folds import Split, split
from triaxis.datasets.observation import Observation
from triaxis.errors import InputError
from triaxis.maps.store import ImageFiles
from triaxis.storage import read_metadata, read_table, read_tables

KEY = ["simulation", "group_id", "view"]

_GALAXY_COLUMNS = [
    "x_mpc", "y_mpc", "r_xy_mpc", "v_los_km_s", "l_v_lsun", "position_angle_rad", "has_axis"
]  # fmt: skip


class Dataset:
    """`table` has a row per cluster and view, with its fold and labels. Images stay on disk."""

    def __init__(self, files: Mapping[str, Any], min_galaxies: int = 0) -> None:
        """`files` has the path of `folds`, and lists of `shapes`, `graphs` and `images` paths."""
        folds = read_table(files["folds"])
        metadata = read_metadata(files["folds"])
        self.simulations: dict[str, Any] = metadata["simulations"]
        self._fold_count: int = metadata["count"]
        self.excluded: dict[str, Counter[str]] = {}
        self._images: dict[str, ImageFiles] = {}
        self._galaxies: dict[str, dict[str, np.ndarray]] = {}
        tables, labels = [], set()
        for name, origin in self.simulations.items():
            (shapes,) = _of(name, files["shapes"], 0)
            metadata = read_metadata(shapes)
            labels.add(metadata["label"])
            self.excluded[name] = Counter(origin["excluded"] | metadata["excluded"])
            table = folds[folds.simulation == name].merge(read_table(shapes))
            if images := _of(name, files.get("images", []), 1):
                self._images[name] = ImageFiles(images)
                imaged = table.group_id.isin(self._images[name].index.group_id)
                table = self._keep(name, table, imaged, "no hot gas in the field")
            table = self._with_galaxies(name, table, _of(name, files["graphs"], 1))
            least = max(min_galaxies, 0 if images else 1)
            rich = table.groupby("group_id").galaxies.transform("min") >= least
            tables.append(self._keep(name, table, rich, f"fewer than {least} galaxies"))
        if len(labels) > 1:
            raise InputError(f"The shapes have different labels, {labels}, and cannot be pooled.")
        self.label: str = labels.pop()
        self.table = pd.concat(tables, ignore_index=True)
        self._rows = list(self.table[[*KEY, "first_galaxy", "galaxies"]].itertuples(index=False))

    @property
    def image_recipe(self) -> dict[str, Any] | None:
        """The settings that made the images, or None for a data set of galaxies alone."""
        return next((files.recipe for files in self._images.values()), None)

    def split(self, fold: int, simulations: Sequence[str] | None = None) -> Split:
        return split(self.table, fold, self._fold_count, simulations)

    def observe(self, row: int) -> Observation:
        name, group_id, view, first, count = self._rows[row]
        galaxies = {c: values[first : first + count] for c, values in self._galaxies[name].items()}
        images = self._images[name].read(group_id, view) if self._images else None
        return Observation(images, galaxies)

    def _with_galaxies(self, name: str, table: pd.DataFrame, paths: list[str]) -> pd.DataFrame:
        columns = ["group_id", "view", *_GALAXY_COLUMNS]
        galaxies = read_tables(paths, columns=columns, filters=[("member", "==", True)])
        self._galaxies[name] = {column: galaxies[column].to_numpy() for column in _GALAXY_COLUMNS}
        spans = galaxies[["group_id", "view"]].reset_index().groupby(["group_id", "view"])["index"]
        table = table.join(spans.agg(first_galaxy="min", galaxies="size"), on=["group_id", "view"])
        counts = {"first_galaxy": 0, "galaxies": 0}
        return table.fillna(counts).astype(dict.fromkeys(counts, int))

    def _keep(self, name: str, table: pd.DataFrame, keep: pd.Series, reason: str) -> pd.DataFrame:
        if not keep.all():
            self.excluded[name][reason] += table.group_id[~keep].nunique()
        return table[keep]


def _of(simulation: str, paths: Sequence[str], depth: int) -> list[str]:
    """The paths that lie `depth` folders below a simulation's results."""
    return [path for path in paths if Path(path).parents[depth].name == simulation]
