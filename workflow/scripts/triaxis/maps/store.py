"""Image files: `images` (n, 4, y, x), with `group_id` and `view` for each."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import h5py
import numpy as np
import pandas as pd

from triaxis.maps.settings import CHANNELS, Images
from triaxis.storage import FORMAT_VERSION, PathLike, atomic, check_version

UNITS = ["photons/s/cm^2/arcsec^2"] * 3 + ["dimensionless"]


def write_images(
    path: PathLike,
    clusters: Iterable[tuple[int, np.ndarray]],
    images: Images,
    recipe: Mapping[str, Any],
) -> None:
    """`recipe` has the settings that made the images; each section becomes a JSON attribute."""
    shape = (len(CHANNELS), images.pixels, images.pixels)
    ids: list[int] = []
    views: list[int] = []
    with atomic(path) as scratch, h5py.File(scratch, "w") as file:
        stored = file.create_dataset(
            "images", (0, *shape), "f4", maxshape=(None, *shape), chunks=(1, *shape)
        )
        for group_id, stack in clusters:
            stored.resize(len(ids) + len(stack), axis=0)
            stored[len(ids) :] = stack
            ids += [group_id] * len(stack)
            views += range(len(stack))
        file["group_id"], file["view"] = np.array(ids, np.int64), np.array(views, np.int32)
        stored.attrs.update(channels=CHANNELS, units=UNITS)
        file.attrs.update(images.model_dump(), format_version=FORMAT_VERSION)
        file.attrs.update(emissivity=recipe["xray"]["emissivity"], recipe=json.dumps(recipe))


class ImageFiles:
    """Reads single images on demand, so that data sets need not fit in memory."""

    def __init__(self, paths: Iterable[PathLike]) -> None:
        files = [h5py.File(path, "r", locking=False, rdcc_nbytes=0) for path in paths]
        for file in files:
            check_version(file.attrs, file.filename)
        self.recipe: dict[str, Any] = json.loads(files[0].attrs["recipe"])
        self._datasets = [file["images"] for file in files]
        tables = [
            pd.DataFrame({"group_id": file["group_id"][...], "view": file["view"][...], "file": k})
            for k, file in enumerate(files)
        ]
        self.index = pd.concat(tables).reset_index(names="row")
        ids, views, file, row = (
            self.index[c].tolist() for c in ("group_id", "view", "file", "row")
        )
        self._place = dict(
            zip(zip(ids, views, strict=True), zip(file, row, strict=True), strict=True)
        )

    def read(self, group_id: int, view: int) -> np.ndarray:
        file, row = self._place[group_id, view]
        return np.asarray(self._datasets[file][row])
