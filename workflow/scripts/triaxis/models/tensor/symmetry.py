"""Numbers that know how they turn with the sky.

Each is complex. Turning the sky by an angle t multiplies it by exp(i spin t), flipping y
conjugates it, and mirroring depth changes its sign if it is odd. A scalar has spin 0 and is real.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn


class Kind(NamedTuple):
    spin: int = 0
    odd: bool = False
    needs: tuple[str, ...] = ()  # the inputs that it is computed from
    guide: float = 0.0  # its weight in the quadrupole that sets the frame


FRAMES = 8  # a quadrupole's axis leaves open a half turn, a flip, and the sign of depth


class Frames(nn.Module):
    """Converts between complex values on the sky and real ones in a frame."""

    spin: Tensor
    odd: Tensor
    vectors: Tensor

    def __init__(self, kinds: Sequence[Kind]) -> None:
        super().__init__()
        spin = torch.tensor([kind.spin for kind in kinds])
        self.register_buffer("spin", spin, persistent=False)
        self.register_buffer("odd", torch.tensor([kind.odd for kind in kinds]), persistent=False)
        self.register_buffer("vectors", spin.nonzero()[:, 0], persistent=False)
        self.width = len(kinds) + len(self.vectors)

    def enter(self, values: Tensor, angle: Tensor, frame: Tensor) -> Tensor:
        """All real parts, then the imaginary parts of those with spin. `frame` is 0 to 7."""
        phase, flip = self._transform(angle, frame)
        turned = values * phase
        return torch.cat([turned.real, flip * turned.imag[..., self.vectors]], dim=-1)

    def leave(self, values: Tensor, angle: Tensor, frame: Tensor) -> Tensor:
        phase, flip = self._transform(angle, frame)
        real, imaginary = values.split([len(self.spin), len(self.vectors)], dim=-1)
        imaginary = torch.zeros_like(real).index_copy(-1, self.vectors, flip * imaginary)
        return torch.complex(real, imaginary) * phase.conj()

    def _transform(self, angle: Tensor, frame: Tensor) -> tuple[Tensor, Tensor]:
        half_turn, flip, mirror = (1.0 - 2 * (frame[..., None] >> bit & 1) for bit in range(3))
        spins = torch.arange(int(self.spin.max()) + 1, device=angle.device)
        phase = torch.exp(-1j * spins * angle[..., None]) * half_turn**spins
        both = torch.cat([phase, phase * mirror], dim=-1)
        return both[..., self.spin + len(spins) * self.odd], flip


class Scaler(nn.Module):
    """Scales to unit rms. Only scalars are centred, since a shift would break the symmetry."""

    mean: Tensor
    spread: Tensor

    def __init__(self, kinds: Sequence[Kind]) -> None:
        super().__init__()
        self._scalar = [kind.spin == 0 and not kind.odd for kind in kinds]
        self.register_buffer("mean", torch.zeros(len(kinds)))
        self.register_buffer("spread", torch.ones(len(kinds)))

    def fit(self, values: Tensor) -> None:
        self.mean.copy_(values.real.mean(0) * values.new_tensor(self._scalar).real)
        spread = (values - self.mean).abs().square().mean(0).sqrt()
        self.spread.copy_(torch.where(spread > 1e-4, spread, 1))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) * self.spread.reciprocal()

    def restore(self, values: Tensor) -> Tensor:
        return values * self.spread + self.mean
