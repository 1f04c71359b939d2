"""Train the autoencoder without labels, then a forest from its latent vectors to the masses."""

import numpy as np
import pandas as pd
import torch
from scipy.ndimage import affine_transform
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from torch import Tensor

from triaxis.datasets.dataset import Dataset
from triaxis.datasets.folds import Split
from triaxis.models import loop
from triaxis.models.forest.autoencoder import Autoencoder
from triaxis.models.forest.settings import Forest
from triaxis.models.predictions import profile_predictions, with_profiles
from triaxis.models.runs import Run
from triaxis.profiles.columns import GAS, TOTAL

# The 48 log masses are so alike that the forest can fit their leading principal components.
_VARIANCE_KEPT = 0.9999


def train_and_predict(
    dataset: Dataset, split: Split, run: Run, settings: Forest, checkpoint: loop.Checkpoint | None
) -> tuple[Autoencoder, pd.DataFrame, pd.DataFrame]:
    """The autoencoder, its history, and the profiles of the test rows."""
    assert dataset.image_recipe, "the plan asks for a forest only where there are images"
    field, device = dataset.image_recipe["images"], loop.best_device()
    r200c = dataset.table.r200c_mpc.to_numpy()

    def maps(rows: np.ndarray) -> Tensor:
        y = [dataset.images(row)[3] for row in rows]
        if run.scaled_field:
            zooms = settings.scaled_width_r200c * r200c[rows] / field["width_mpc"]
            y = list(map(central_part, y, zooms))
        return torch.from_numpy(np.array(y, np.float32)).to(device)

    torch.manual_seed(run.seed)
    network = Autoencoder(field["pixels"], settings.latent).to(device)
    network.softening.fill_(maps(split.train[:: len(split.train) // 300 + 1]).abs().mean())
    held_out = loop.batches(split.validation, settings.batch_size)
    history = loop.fit(
        network,
        torch.optim.Adam(network.parameters()),
        losses=lambda rng: (
            network.loss(maps(rows))
            for rows in loop.batches(rng.permutation(split.train), settings.batch_size)
        ),
        validation_loss=lambda: float(np.mean([network.loss(maps(r)).item() for r in held_out])),
        learning_rate=loop.cosine(settings.learning_rate, settings.epochs),
        max_epochs=settings.epochs,
        patience=settings.epochs,
        seed=run.seed,
        checkpoint=checkpoint,
    )

    @torch.no_grad()
    def encode(rows: np.ndarray) -> np.ndarray:
        codes = [network.encoder(network.level(maps(b))) for b in loop.batches(rows, 256)]
        return torch.cat(codes).cpu().numpy()

    rows = with_profiles(dataset.table, split.train)
    masses = np.log(dataset.table[TOTAL + GAS].to_numpy()[rows])
    basis = PCA(_VARIANCE_KEPT, svd_solver="full").fit(masses)
    forest = RandomForestRegressor(
        settings.trees, max_features=1 / 3, random_state=run.seed, n_jobs=torch.get_num_threads()
    )
    forest.fit(encode(rows), basis.transform(masses).squeeze())
    components = forest.predict(encode(split.test)).reshape(len(split.test), -1)
    return network, history, profile_predictions(np.exp(basis.inverse_transform(components)))


def central_part(image: np.ndarray, zoom: float) -> np.ndarray:
    """The middle `zoom` of an image's width, on as many pixels."""
    offset = (len(image) - 1) / 2 * (1 - zoom)
    return np.asarray(affine_transform(image, [zoom, zoom], offset, order=1, mode="nearest"))
