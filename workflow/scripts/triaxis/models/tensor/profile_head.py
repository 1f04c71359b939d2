"""p(profiles | shape, inputs), over what the linear guess leaves of the profile coordinates."""

import torch
from scipy.special import stdtrit
from torch import Tensor, nn
from torch.nn import functional

from triaxis.models.tensor.layers import Linear, triangular
from triaxis.models.tensor.targets import PROFILE_SIZE, SHAPE_SIZE

_WIDTH = 48
_DEGREES = 10  # of freedom: mergers give the errors heavy tails


class ProfileHead(nn.Module):
    """Student's t for each coordinate, given those before it."""

    def __init__(self, members: int, width: int) -> None:
        super().__init__()
        self.context, self.shape = (
            Linear(members, width, _WIDTH),
            Linear(members, SHAPE_SIZE, _WIDTH),
        )
        self.to_spread = Linear(members, _WIDTH + SHAPE_SIZE, 2 * PROFILE_SIZE, gain=0.1)
        # Which errors go together depends on the inputs: y alone fixes gas but not total mass.
        self.to_below = Linear(members, width, PROFILE_SIZE * (PROFILE_SIZE - 1) // 2, gain=0.1)

    def forward(self, hidden: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Mean, log precision and unit Cholesky factor, given shapes (members, rows, draws, 6)."""
        flat, layout = shapes.flatten(1, 2), shapes.shape[1:3]
        mixed = self.context(hidden)[:, :, None] + self.shape(flat).unflatten(1, layout)
        out = self.to_spread(torch.cat([functional.silu(mixed).flatten(1, 2), flat], dim=-1))
        mean, log_precision = out.unflatten(1, layout).chunk(2, dim=-1)
        diagonal = hidden.new_zeros(*hidden.shape[:2], PROFILE_SIZE)
        return mean, log_precision, triangular(diagonal, self.to_below(hidden))

    def log_probability(
        self, hidden: Tensor, shape: Tensor, profile: Tensor, cooling: Tensor
    ) -> Tensor:
        mean, log_precision, factor = self(hidden, shape[:, None].expand(len(hidden), -1, -1, -1))
        log_precision = log_precision[:, :, 0] - cooling
        z = (factor * (profile[:, None] - mean)).sum(-1) * log_precision.exp()
        return (log_precision - (_DEGREES + 1) / 2 * torch.log1p(z**2 / _DEGREES)).sum(-1)

    def sample(
        self, hidden: Tensor, shapes: Tensor, uniform: Tensor, temperature: Tensor
    ) -> Tensor:
        """`uniform` is repeated along the rows."""
        mean, log_precision, factor = self(hidden, shapes)
        noise = torch.from_numpy(stdtrit(_DEGREES, uniform.cpu().numpy())).to(mean)
        noise = (
            noise.tile(mean.shape[1] // noise.shape[1], 1, 1) * temperature / log_precision.exp()
        )
        return mean + torch.linalg.solve_triangular(factor.mT, noise, upper=True, left=False)
