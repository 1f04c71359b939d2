"""A convolutional autoencoder of Compton-y maps."""

from itertools import pairwise

import torch
from torch import Tensor, nn

_CHANNELS = (1, 8, 16, 32, 64)


class Autoencoder(nn.Module):
    """All maps share one scale, since scaling each to its own peak would erase the mass."""

    softening: Tensor

    def __init__(self, pixels: int, latent: int) -> None:
        super().__init__()
        self.arguments = {"pixels": pixels, "latent": latent}
        self.register_buffer("softening", torch.ones(()))
        side, down, up = -(-pixels // 16), nn.Sequential(), nn.Sequential()
        for before, after in pairwise(_CHANNELS):
            down += nn.Sequential(
                nn.Conv2d(before, after, 3, 2, 1), nn.BatchNorm2d(after), nn.ReLU()
            )
        for before, after in pairwise(_CHANNELS[::-1]):
            up += nn.Sequential(
                nn.BatchNorm2d(before), nn.ReLU(), nn.ConvTranspose2d(before, after, 4, 2, 1)
            )
        flat, block = _CHANNELS[-1] * side**2, (_CHANNELS[-1], side, side)
        self.encoder = nn.Sequential(down, nn.Flatten(), nn.Linear(flat, latent))
        self.decoder = nn.Sequential(nn.Linear(latent, flat), nn.Unflatten(1, block), up)

    def level(self, y: Tensor) -> Tensor:
        return torch.asinh(y[:, None] / self.softening)

    def loss(self, y: Tensor) -> Tensor:
        level, pixels = self.level(y), y.shape[-1]
        return nn.functional.mse_loss(
            self.decoder(self.encoder(level))[..., :pixels, :pixels], level
        )
