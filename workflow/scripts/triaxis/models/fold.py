"""What a training job leaves in `models/RUN/fold_K`."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any

import pandas as pd
from torch import nn

from triaxis import __version__
from triaxis.datasets.dataset import Dataset
from triaxis.datasets.folds import Split
from triaxis.datasets.settings import KEY
from triaxis.models import domain
from triaxis.models.bundle import write_bundle
from triaxis.models.runs import Run
from triaxis.storage import write_csv, write_table

_DOMAIN_ROWS = 2000


def write_fold(
    folder: Path,
    dataset: Dataset,
    split: Split,
    run: Run,
    settings: Mapping[str, Any],
    network: nn.Module,
    history: pd.DataFrame,
    predictions: pd.DataFrame,
) -> None:
    """`predictions` follow the test rows."""
    train = dataset.table.iloc[split.train]
    sample = split.train[train.view < max(_DOMAIN_ROWS // (train.view == 0).sum(), 1)]
    description = {
        "versions": {"triaxis": __version__, "python": python_version()}
        | {name: version(name) for name in ("numpy", "scipy", "pandas", "h5py", "torch")},
        **run.model_dump(),
        "settings": settings,
        "network": network.arguments,
        "label": dataset.label,
        "recipe": dataset.image_recipe,
        "trained_on": {name: dataset.simulations[name] for name in train.simulation.unique()},
        "training_clusters": int((train.view == 0).sum()),
        "m200c_range_msun": [train.m200c_msun.min(), train.m200c_msun.max()],
        "domain": domain.ranges(
            domain.describe(dataset.observe(row), dataset.image_recipe, run.observing)
            for row in sample
        ),
    }
    weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    write_bundle(folder, description, weights)
    write_csv(folder / "history.csv", history)
    keys = dataset.table.iloc[split.test][[*KEY, "fold"]].reset_index(drop=True)
    write_table(folder / "predictions.parquet", keys.join(predictions), run=run.model_dump())
