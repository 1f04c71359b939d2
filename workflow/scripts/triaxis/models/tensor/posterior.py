"""Samples of the posterior, and every quantity that follows from them."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor

from triaxis.geometry import shape
from triaxis.geometry.tensors import to_columns
from triaxis.models.tensor import targets
from triaxis.models.tensor.layers import triangular
from triaxis.models.tensor.network import TensorNetwork
from triaxis.models.tensor.symmetry import FRAMES
from triaxis.models.tensor.targets import SHAPE_SIZE
from triaxis.profiles.columns import GAS, TOTAL
from triaxis.profiles.nfw import fit_concentration

Samples = dict[str, np.ndarray]  # each is (rows, draws)


@torch.no_grad()
def sample(
    network: TensorNetwork, features: Tensor, subset: Tensor, count: int, seed: int = 0
) -> Samples:
    """About `count` draws for each row.

    The random numbers are fixed and tied to the frames, not to the sky. So a cluster's samples do
    not depend on its batch, and turn exactly when it does.
    """
    rows, members, device = len(features), network.members, features.device
    draws = max(count // (members * FRAMES), 1)
    frame = _ordered_frames(network, features, subset).flatten()
    mixture = network(
        features.repeat_interleave(FRAMES, 0), subset.repeat_interleave(FRAMES), frame
    )
    uniform = _uniform(members, draws, 1 + SHAPE_SIZE + network.profile_size, seed).to(device)
    choice, for_shape, for_profiles = uniform.split([1, SHAPE_SIZE, network.profile_size], dim=-1)
    cumulative = mixture.log_weight.exp().cumsum(-1)[:, :, None, :-1]
    component = (choice.tile(rows, 1, 1) > cumulative).sum(-1, keepdim=True)
    normal = torch.special.ndtri(for_shape).tile(rows, 1, 1) * network.temperature[0]
    spread = torch.linalg.inv(triangular(mixture.log_precision, mixture.below))
    noise = torch.einsum("mrcij,mrdj->mrdci", spread, normal)
    values = (mixture.mean[:, :, None] + noise).take_along_dim(component[..., None], 3)[:, :, :, 0]
    if network.profiles:
        profiles = network.profiles.sample(
            mixture.hidden, values, for_profiles, network.temperature[1]
        )
        values = torch.cat([profiles, values], dim=-1)
    on_sky = network.restore(mixture, values, frame).unflatten(1, (rows, FRAMES))
    return quantities(on_sky.transpose(0, 1).flatten(1, 3).cpu().numpy())


def quantities(coordinates: np.ndarray) -> Samples:
    q = targets.decode_shape(coordinates[..., -len(targets.SHAPE_KINDS) :])
    values = shape.describe(q) | to_columns(q)
    if coordinates.shape[-1] > len(targets.SHAPE_KINDS):
        total, gas, ratio = targets.decode_profiles(coordinates[..., : targets.PROFILE_SIZE].real)
        values |= dict(
            zip(TOTAL + GAS, [*np.moveaxis(total, -1, 0), *np.moveaxis(gas, -1, 0)], strict=True)
        )
        values |= {"concentration": fit_concentration(total), "projected_mass_ratio": ratio}
    return values


def pooled(samples: Sequence[Mapping[str, np.ndarray]]) -> Samples:
    """The even mixture of several models' samples."""
    return {name: np.hstack([one[name] for one in samples]) for name in samples[0]}


def _ordered_frames(network: TensorNetwork, features: Tensor, subset: Tensor) -> Tensor:
    """(rows, 8): the frames in an order that the data set, with mirror images four apart."""
    scaled, angle = network.inputs(features, subset)
    frames = network.input_frames
    sky = torch.arange(FRAMES // 2, device=features.device)
    keys = frames.enter(
        (scaled * ~frames.odd * (frames.spin > 0))[:, None], angle[:, None], sky[None]
    )
    order = keys.sum(-1).argsort(dim=1, stable=True)
    return torch.cat([order, order + FRAMES // 2], dim=1)


@cache
def _uniform(members: int, draws: int, dimensions: int, seed: int) -> Tensor:
    """(members, frames, draws, dimensions). A frame and its mirror image share their numbers."""
    points = torch.quasirandom.SobolEngine(dimensions, scramble=True, seed=seed).draw(
        members * draws * FRAMES // 2
    )
    return points.clamp(1e-4, 1 - 1e-4).view(members, FRAMES // 2, draws, -1).tile(1, 2, 1, 1)
