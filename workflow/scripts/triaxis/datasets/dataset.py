"""The stored images, galaxies and labels of several simulations, row by row."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from triaxis.datasets.folds import Split, split
from triaxis.datasets.observation import Observation
from triaxis.datasets.settings import KEY
from triaxis.errors import InputError
from triaxis.graphs.features import GalaxyColumns
from triaxis.instruments.members import select_members
from triaxis.instruments.settings import Observing, Survey
from triaxis.instruments.surveys import observe_galaxies
from triaxis.instruments.telescopes import observe_images
from triaxis.maps.store import ImageFiles
from triaxis.profiles.columns import TOTAL
from triaxis.storage import read_metadata, read_table, read_tables

_GALAXY_COLUMNS = ["x_mpc", "y_mpc", "r_xy_mpc", "v_los_km_s", "position_angle_rad", "has_axis"]
_IDEAL = Observing()


class Dataset:
    """`table` has a row per cluster and view, with its fold and labels. Images stay on disk."""

    def __init__(
        self, files: Mapping[str, Any], min_galaxies: int = 0, observing: Observing = _IDEAL
    ) -> None:
        """`files` has the path of `folds`, and lists of paths for `shapes` and `graphs`.

        `images`, `profiles` and `lensing` are optional. A cluster too coarse for a profile has
        nulls in those columns. `min_galaxies` counts true members, so that every observing model
        sees the same clusters.
        """
        folds, metadata = read_table(files["folds"]), read_metadata(files["folds"])
        self.observing = observing
        self.simulations: dict[str, Any] = metadata["simulations"]
        self.excluded: dict[str, Counter[str]] = {}
        self._fold_count: int = metadata["count"]
        self._images: dict[str, ImageFiles] = {}
        self._galaxies: dict[str, GalaxyColumns] = {}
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
            for path in _of(name, [*files.get("profiles", []), *files.get("lensing", [])], 0):
                table = table.merge(read_table(path), how="left")
            table = self._with_galaxies(name, table, _of(name, files["graphs"], 1))
            least = max(min_galaxies, 0 if images else 1)
            tables.append(
                self._keep(name, table, table.galaxies >= least, f"fewer than {least} galaxies")
            )
            if TOTAL[0] in table and (coarse := tables[-1][TOTAL[0]].isna()).any():
                reason = "too coarse for a profile (of profile scores and tensor training only)"
                self.excluded[name][reason] = tables[-1].group_id[coarse].nunique()
        if len(labels) > 1:
            raise InputError(f"The shapes have different labels, {labels}, and cannot be pooled.")
        self.label: str = labels.pop()
        self.table = pd.concat(tables, ignore_index=True)
        self._rows = list(
            self.table[[*KEY, "first_candidate", "candidates"]].itertuples(index=False)
        )

    @property
    def image_recipe(self) -> dict[str, Any] | None:
        """The settings that made the images, or None for a data set of galaxies alone."""
        return next((files.recipe for files in self._images.values()), None)

    def split(self, fold: int, simulations: Sequence[str] | None = None) -> Split:
        return split(self.table, fold, self._fold_count, simulations)

    def observe(self, row: int) -> Observation:
        """A row under the observing model. Its noise is the same on every call."""
        name, _, _, first, count = self._rows[row]
        galaxies = {c: values[first : first + count] for c, values in self._galaxies[name].items()}
        images = self.images(row) if self._images else None
        if self.observing == _IDEAL:
            return Observation(images, galaxies)
        survey, (redshift, offset) = self.observing.galaxies, self._pointing(row)
        candidates = observe_galaxies(galaxies, survey, offset, self._random(row, 1))
        return Observation(images, select_members(candidates, survey, redshift), redshift)

    def images(self, row: int) -> np.ndarray:
        name, group_id, view, _, _ = self._rows[row]
        files = self._images[name]
        ideal = files.read(group_id, view)
        if self.observing == _IDEAL:
            return ideal
        pointing, rng = self._pointing(row), self._random(row, 2)
        return observe_images(ideal, files.recipe, self.observing, *pointing, rng)

    def _pointing(self, row: int) -> tuple[float, np.ndarray]:
        """The redshift at which a row is seen, and the error of its centre."""
        rng, observing = self._random(row, 0), self.observing
        offset = rng.normal(0, observing.miscentring_mpc, 2)
        return rng.uniform(*observing.redshift) if observing.redshift else 0.0, offset

    def _random(self, row: int, stream: int) -> np.random.Generator:
        return np.random.default_rng([*self._rows[row][1:3], stream, 1])

    def _with_galaxies(self, name: str, table: pd.DataFrame, paths: list[str]) -> pd.DataFrame:
        survey: Survey = self.observing.galaxies
        light, keys = f"l_{survey.band}_lsun", ["group_id", "view"]
        flag = "in_cylinder" if survey.membership == "observed" else "member"
        galaxies = read_tables(
            paths, columns=[*keys, *_GALAXY_COLUMNS, light], filters=[(flag, "==", True)]
        )
        columns = {column: galaxies[column].to_numpy() for column in _GALAXY_COLUMNS}
        self._galaxies[name] = columns | {"luminosity_lsun": galaxies[light].to_numpy()}
        spans = galaxies[keys].reset_index().groupby(keys)["index"]
        table = table.join(spans.agg(first_candidate="min", candidates="size"), on=keys)
        members = read_tables(
            paths, columns=["group_id"], filters=[("member", "==", True), ("view", "==", 0)]
        )
        table["galaxies"] = table.group_id.map(members.group_id.value_counts())
        counts = dict.fromkeys(["first_candidate", "candidates", "galaxies"], 0)
        return table.fillna(counts).astype(dict.fromkeys(counts, int))

    def _keep(self, name: str, table: pd.DataFrame, keep: pd.Series, reason: str) -> pd.DataFrame:
        if not keep.all():
            self.excluded[name][reason] += table.group_id[~keep].nunique()
        return table[keep]


def _of(simulation: str, paths: Sequence[str], depth: int) -> list[str]:
    """The paths that lie `depth` folders below a simulation's results."""
    return [path for path in paths if Path(path).parents[depth].name == simulation]
