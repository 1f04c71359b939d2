"""Reading `clusters.parquet` back."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from triaxis.shards import shard
from triaxis.simulations.universe import Universe
from triaxis.storage import PathLike, read_metadata, read_table


def read_clusters(path: PathLike, index: int = 0, count: int = 1) -> tuple[pd.DataFrame, Universe]:
    """The clusters, or one shard of them, and the universe that they are in."""
    return shard(read_table(path), index, count), Universe(**read_metadata(path)["universe"])


def data_label(origins: Mapping[str, Mapping[str, Any]]) -> str:
    """The names of simulations, given what their `clusters.parquet` records. Mocks are marked."""
    return ", ".join(name + " (a mock, not MTNG)" * o["mock"] for name, o in origins.items())
