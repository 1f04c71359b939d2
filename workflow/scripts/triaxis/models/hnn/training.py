"""The training procedure of Delgado et al., section 2.3.7, and the network's predictions."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from triaxis.datasets.dataset import Dataset
from triaxis.datasets.folds import Split
from triaxis.geometry.shape import orientation_class
from triaxis.graphs.features import node_features
from triaxis.models import loop
from triaxis.models.hnn.network import TARGETS, HybridNetwork
from triaxis.models.hnn.settings import Hnn
from triaxis.models.predictions import shape_predictions
from triaxis.models.runs import Run

_WINDOW, _MIN_TURNS, _FACTOR = 10, 3, 0.5


def train_and_predict(
    dataset: Dataset, split: Split, run: Run, settings: Hnn, checkpoint: loop.Checkpoint | None
) -> tuple[HybridNetwork, pd.DataFrame, pd.DataFrame]:
    network, history = train(dataset, split, run, settings, checkpoint)
    return network, history, predict(network, dataset, split.test)


def train(
    dataset: Dataset, split: Split, run: Run, settings: Hnn, checkpoint: loop.Checkpoint | None
) -> tuple[HybridNetwork, pd.DataFrame]:
    """With several views, an epoch shows each cluster once, in a view drawn at random."""
    view = dataset.table.view.to_numpy()
    views = view.max() + 1 if run.all_views else min(settings.views, view.max() + 1)
    # A cluster's views are consecutive rows.
    clusters = split.train[view[split.train] == 0]
    validation = split.validation[view[split.validation] < min(views, 3)]
    labels = torch.tensor(dataset.table[TARGETS].to_numpy(np.float32))
    classes = torch.tensor(orientation_class(dataset.table.e1z.to_numpy()))

    torch.manual_seed(run.seed)
    recipe = dataset.image_recipe
    network = HybridNetwork(run.inputs, recipe["images"]["pixels"] if recipe else 0)
    _fit_scalers(network, dataset, clusters)
    network.target_scaler.fit(labels[clusters])
    device = loop.best_device()
    network.to(device)

    def loss(rows: np.ndarray) -> Tensor:
        values, logits = network(*network.prepare([dataset.observe(row) for row in rows]))
        regression = functional.mse_loss(values, network.target_scaler(labels[rows].to(device)))
        return (regression + functional.cross_entropy(logits, classes[rows].to(device))) / 2

    def losses(rng: np.random.Generator) -> Iterator[Tensor]:
        rows = rng.permutation(clusters) + rng.integers(views, size=len(clusters))
        return map(loss, loop.batches(rows, settings.batch_size))

    history = loop.fit(
        network,
        torch.optim.Adam(network.parameters(), weight_decay=settings.weight_decay),
        losses=losses,
        validation_loss=lambda: float(
            np.mean([loss(rows).item() for rows in loop.batches(validation, settings.batch_size)])
        ),
        learning_rate=partial(learning_rate, settings),
        max_epochs=settings.max_epochs,
        patience=settings.patience,
        seed=run.seed,
        checkpoint=checkpoint,
    )
    return network, history


def learning_rate(settings: Hnn, history: loop.History) -> float:
    """Halve the rate when the loss oscillates without improving; below the floor, start again."""
    if not history:
        return settings.learning_rate
    rate, recent = history[-1]["learning_rate"], history[-_WINDOW:]
    steps = np.sign(np.diff([epoch["validation_loss"] for epoch in recent]))
    if (
        loop.epochs_since_best(history) >= _WINDOW
        and all(epoch["learning_rate"] == rate for epoch in recent)
        and np.count_nonzero(np.diff(steps)) >= _MIN_TURNS
    ):
        rate *= _FACTOR
    return rate if rate >= settings.min_learning_rate else settings.learning_rate


@torch.no_grad()
def predict(network: HybridNetwork, dataset: Dataset, rows: np.ndarray) -> pd.DataFrame:
    outputs = [
        network(*network.prepare([dataset.observe(row) for row in batch]))
        for batch in loop.batches(rows, 128)
    ]
    values, logits = (torch.cat(parts) for parts in zip(*outputs, strict=True))
    restored = network.target_scaler.restore(values).cpu().numpy()
    return shape_predictions(
        pd.DataFrame(restored, columns=TARGETS), logits.softmax(1).cpu().numpy()
    )


def _fit_scalers(network: HybridNetwork, dataset: Dataset, rows: np.ndarray) -> None:
    nodes, means = [], []
    for observation in map(dataset.observe, rows):
        nodes.append(node_features(observation.galaxies))
        if observation.images is not None:
            means.append(observation.images.mean(axis=(1, 2), dtype=np.float64))
    network.node_scaler.fit(torch.from_numpy(np.concatenate(nodes)))
    if means:
        mean = np.abs(np.mean(means, axis=0))  # zero in a band that the instrument lacks
        network.image_mean.copy_(torch.from_numpy(np.where(mean > 0, mean, 1)))
