"""Training the tensor model on every view of every cluster, and its predictions."""

import math
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from triaxis.datasets.dataset import Dataset
from triaxis.datasets.folds import Split
from triaxis.models import loop
from triaxis.models.predictions import with_profiles
from triaxis.models.runs import Run
from triaxis.models.summaries import summarise
from triaxis.models.tensor import posterior, targets
from triaxis.models.tensor.linear import INNER_FOLDS
from triaxis.models.tensor.network import TensorNetwork
from triaxis.models.tensor.settings import TensorModel
from triaxis.models.tensor.symmetry import FRAMES
from triaxis.profiles.columns import TOTAL
from triaxis.progress import progress

_PROFILE_WEIGHT = 0.3  # in the loss: there are twice as many profile coordinates
_TEMPERATURES = np.geomspace(0.7, 2, 13)


def train_and_predict(
    dataset: Dataset,
    split: Split,
    run: Run,
    settings: TensorModel,
    checkpoint: loop.Checkpoint | None,
) -> tuple[TensorNetwork, pd.DataFrame, pd.DataFrame]:
    network, history = train(dataset, split, run, settings, checkpoint)
    features, truth = measure(network, dataset, split.test), dataset.table.iloc[split.test]
    return network, history, predict(network, features, run.inputs, truth, settings.samples)


def train(
    dataset: Dataset,
    split: Split,
    run: Run,
    settings: TensorModel,
    checkpoint: loop.Checkpoint | None,
) -> tuple[TensorNetwork, pd.DataFrame]:
    torch.manual_seed(run.seed)
    table, recipe, device = dataset.table, dataset.image_recipe, loop.best_device()
    has_profiles = TOTAL[0] in table
    network = TensorNetwork(
        run.inputs,
        recipe["images"]["pixels"] if recipe else 0,
        has_profiles,
        **settings.model_dump(include={"members", "width", "components", "dropout"}),
    ).to(device)
    if network.inputs.images:
        some = split.train[:: len(split.train) // 300 + 1]
        network.inputs.images.fit(np.array([dataset.images(row) for row in some]))

    def load(rows: np.ndarray) -> tuple[Tensor, Tensor, np.ndarray]:
        rows = with_profiles(table, rows) if has_profiles else rows
        encoders = [targets.encode_profiles] * has_profiles + [targets.encode_shape]
        parts = [encode(table.iloc[rows]) for encode in encoders]
        return measure(network, dataset, rows), torch.tensor(np.hstack(parts), device=device), rows

    (x, y, rows), (held_x, held_y, _) = load(split.train), load(split.validation)
    inner_fold = torch.tensor(pd.factorize(table.family.iloc[rows])[0] % INNER_FOLDS, device=device)
    network.inputs.scaler.fit(x)
    network.target_scaler.fit(y)
    network.linear.fit(
        network.inputs.scaler(x), network.target_scaler(y), inner_fold, network.inputs.masks
    )

    def losses(rng: np.random.Generator) -> Iterator[Tensor]:
        for batch in loop.batches(rng.permutation(len(x)), settings.batch_size):
            frame = torch.randint(FRAMES, (len(batch),)).to(device)
            subset = network.inputs.draw_subsets(len(batch))
            mixture = network(x[batch], subset, frame, inner_fold[batch])
            scores = network.log_probability(mixture, y[batch], frame)
            yield -scores[0].mean() - _PROFILE_WEIGHT * scores[1].mean()

    held_subset = network.inputs.draw_subsets(len(held_x))
    held_frame = torch.arange(len(held_x), device=device) % FRAMES

    def validation_loss() -> float:
        """Of the ensemble, at the temperatures that suit it best, which the network keeps."""
        mixture, scores = network(held_x, held_subset, held_frame), []
        for temperature in _TEMPERATURES:
            network.temperature.fill_(temperature)
            members = network.log_probability(mixture, held_y, held_frame)
            scores.append((members.logsumexp(1) - math.log(network.members)).mean(1))
        best, index = torch.stack(scores).cpu().max(0)
        network.temperature.copy_(torch.from_numpy(_TEMPERATURES[index.numpy()]))
        return float(-best[0] - _PROFILE_WEIGHT * best[1])

    decayed = {name: p for name, p in network.named_parameters() if name.endswith("weight")}
    others = [p for name, p in network.named_parameters() if name not in decayed]
    groups: list[dict] = [{"params": list(decayed.values())}, {"params": others, "weight_decay": 0}]
    history = loop.fit(
        network,
        torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=True),
        losses=losses,
        validation_loss=validation_loss,
        learning_rate=loop.cosine(settings.learning_rate, settings.epochs),
        max_epochs=settings.epochs,
        patience=settings.epochs,
        seed=run.seed,
        checkpoint=checkpoint,
        max_gradient=3.0,
    )
    return network, history


@torch.no_grad()
def measure(network: TensorNetwork, dataset: Dataset, rows: np.ndarray) -> Tensor:
    """Features are small, so images are streamed from disk only once."""
    batches = progress(loop.batches(rows, 32), "features")
    return torch.cat([network.inputs.measure([dataset.observe(row) for row in b]) for b in batches])


def predict(
    network: TensorNetwork,
    features: Tensor,
    inputs: Collection[str],
    truth: pd.DataFrame,
    samples: int,
) -> pd.DataFrame:
    subset = torch.full((len(features),), network.inputs.subset(inputs), device=features.device)
    tables = [
        summarise(
            posterior.sample(network, features[rows], subset[rows], samples), truth.iloc[rows]
        )
        for rows in progress(loop.batches(np.arange(len(features)), 128), "posteriors")
    ]
    return pd.concat(tables, ignore_index=True)
