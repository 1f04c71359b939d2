"""Layers for an ensemble whose members run side by side, along the first axis."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Linear(nn.Module):
    def __init__(self, members: int, before: int, after: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(members, before, after) * gain / before**0.5)
        self.bias = nn.Parameter(torch.zeros(members, 1, after))

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, x.expand(len(self.weight), -1, -1), self.weight)


class Residual(nn.Module):
    def __init__(self, members: int, width: int, dropout: float) -> None:
        super().__init__()
        self.inner, self.outer = Linear(members, width, width), Linear(members, width, width, 0.3)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.outer(self.dropout(functional.silu(self.inner(x))))


def triangular(diagonal: Tensor, below: Tensor) -> Tensor:
    """A lower-triangular matrix: a unit one with `below`, its rows scaled by exp(diagonal)."""
    size = diagonal.shape[-1]
    rows, columns = torch.tril_indices(size, size, -1, device=diagonal.device)
    flat = below.new_zeros(*below.shape[:-1], size * size).index_copy(
        -1, rows * size + columns, below
    )
    unit = flat.unflatten(-1, (size, size)) + torch.eye(size, device=diagonal.device)
    return diagonal.exp()[..., None] * unit
