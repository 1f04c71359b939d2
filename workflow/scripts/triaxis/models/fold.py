"""What a training job leaves in `models/RUN/fold_K`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import nn

from triaxis import __version__
from triaxis.datasets.dataset import KEY, Dataset
from triaxis.datasets.folds import Split
from triaxis.models.bundle import write_bundle
from triaxis.models.runs import Run
from triaxis.storage import write_csv, write_table


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def load_weights(network: nn.Module, weights: Mapping[str, np.ndarray]) -> None:
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    network.eval()


def write_fold(
    folder: Path,
    dataset: Dataset,
    split: Split,
    run: Run,
    details: Mapping[str, Any],
    weights: Mapping[str, np.ndarray],
    history: pd.DataFrame,
    predictions: pd.DataFrame,
) -> None:
    """`details` says how to rebuild the network. `predictions` follow the test rows."""
    train = dataset.table.iloc[split.train]
    description = {
        "triaxis": __version__,
        **run.model_dump(),
        **details,
        "label": dataset.label,
        "recipe": dataset.image_recipe,
        "trained_on": {name: dataset.simulations[name] for name in train.simulation.unique()},
        "training_clusters": int((train.view == 0).sum()),
        "m200c_range_msun": [train.m200c_msun.min(), train.m200c_msun.max()],
    }
    write_bundle(folder, description, weights)
    write_csv(folder / "history.csv", history)
    keys = dataset.table.iloc[split.test][[*KEY, "fold"]].reset_index(drop=True)
    write_table(folder / "predictions.parquet", keys.join(predictions), run=run.model_dump())
