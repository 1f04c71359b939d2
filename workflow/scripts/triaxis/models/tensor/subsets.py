"""One trained model, given only some of its inputs."""

import numpy as np
import pandas as pd

from triaxis.datasets.dataset import Dataset
from triaxis.datasets.settings import KEY, SUBSETS
from triaxis.models.tensor.network import TensorNetwork
from triaxis.models.tensor.training import measure, predict

_VIEWS = 6  # more would cost time and add little: scores vary from cluster to cluster


def predict_subsets(
    network: TensorNetwork, dataset: Dataset, rows: np.ndarray, samples: int
) -> pd.DataFrame:
    """Predictions for the first views, under the names `tensor.given.SUBSET`."""
    rows = rows[dataset.table.view.to_numpy()[rows] < _VIEWS]
    features, truth = measure(network, dataset, rows), dataset.table.iloc[rows]
    keys = truth[[*KEY, "fold"]].reset_index(drop=True)
    seen, tables = {0, network.inputs.subset(network.inputs.names)}, []
    for name, inputs in SUBSETS.items():
        if (subset := network.inputs.subset(inputs)) not in seen:
            seen.add(subset)
            predictions = predict(network, features, inputs, truth, samples)
            tables.append(keys.assign(model=f"tensor.given.{name}").join(predictions))
    return pd.concat(tables or [keys[:0].assign(model="")], ignore_index=True)
