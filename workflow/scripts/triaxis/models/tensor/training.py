"""Training the tensor model on every view of every cluster, and its predictions."""

import math
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from triaxis.datasets.dataset import Dataset
from triaxis.datasets.folds import Split
from triaxis.datasets.settings import GRAPH_INPUTS, IMAGE_INPUTS
from triaxis.models import loop
from triaxis.models.runs import Run
from triaxis.models.summaries import summarise
from triaxis.models.tensor import posterior, targets
from triaxis.models.tensor.linear import INNER_FOLDS
from triaxis.models.tensor.network import TensorNetwork
from triaxis.models.tensor.settings import TensorModel
from triaxis.models.tensor.symmetry import FRAMES
from triaxis.profiles.columns import TOTAL
from triaxis.progress import progress

SUBSETS = {
    "images": IMAGE_INPUTS,
    "xrays": IMAGE_INPUTS[:3],
    "y": ("y",),
    "galaxies": GRAPH_INPUTS,
    "galaxies_without_velocities": ("r_xy", "l_v"),
}

_PROFILE_WEIGHT = 0.3  # in the loss: there are twice as many profile coordinates
_TEMPERATURES = np.geomspace(0.8, 2, 11)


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
        network.inputs.images.fit(np.array([dataset.observe(row).images for row in some]))

    def load(rows: np.ndarray) -> tuple[Tensor, Tensor, np.ndarray]:
        rows = rows[table[TOTAL[0]].notna().to_numpy()[rows]] if has_profiles else rows
        labels = table.iloc[rows]
        parts = [
            *[targets.encode_profiles(labels) for _ in range(has_profiles)],
            targets.encode_shape(labels),
        ]
        return measure(network, dataset, rows), torch.tensor(np.hstack(parts), device=device), rows

    (x, y, rows), (held_x, held_y, _) = load(split.train), load(split.validation)
    inner_fold = torch.tensor(pd.factorize(table.family.iloc[rows])[0] % INNER_FOLDS, device=device)
    network.inputs.scaler.fit(x)
    network.target_scaler.fit(y)
    network.linear.fit(
        network.inputs.scaler(x), network.target_scaler(y), inner_fold, network.inputs.masks
    )

    def log_probability(
        x: Tensor, y: Tensor, subset: Tensor, frame: Tensor, fold: Tensor | None = None
    ) -> Tensor:
        return network.log_probability(network(x, subset, frame, fold), y, frame)

    def losses(rng: np.random.Generator) -> Iterator[Tensor]:
        for batch in loop.batches(rng.permutation(len(x)), settings.batch_size):
            subset, frame = (
                network.inputs.draw_subsets(len(batch)),
                torch.randint(FRAMES, (len(batch),)),
            )
            scores = log_probability(
                x[batch], y[batch], subset, frame.to(device), inner_fold[batch]
            )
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

    def learning_rate(history: loop.History) -> float:
        return settings.learning_rate * (1 + math.cos(math.pi * len(history) / settings.epochs)) / 2

    decayed = {name: p for name, p in network.named_parameters() if name.endswith("weight")}
    others = [p for name, p in network.named_parameters() if name not in decayed]
    groups = [{"params": list(decayed.values())}, {"params": others, "weight_decay": 0}]
    history = loop.fit(
        network,
        torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=True),
        losses=losses,
        validation_loss=validation_loss,
        learning_rate=learning_rate,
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
