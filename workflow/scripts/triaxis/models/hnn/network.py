"""The network (Delgado et al., section 2.3), with the scalers of its inputs and targets."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from triaxis.datasets.observation import Observation
from triaxis.datasets.settings import GRAPH_INPUTS, IMAGE_INPUTS
from triaxis.geometry.shape import AXES, ORIENTATIONS
from triaxis.graphs.features import edge_features, node_features
from triaxis.models.hnn.messages import LATENT, PARALLEL, Graphs, MessageLayers
from triaxis.models.scaling import Standardiser

TARGETS = [*AXES, "eps_plus", "eps_cross", "delta_eps"]

_FUSED = 128


class HybridNetwork(nn.Module):
    """An input that is left out is set to zero, and a branch left without inputs is removed."""

    image_mean: Tensor

    def __init__(self, inputs: Sequence[str], pixels: int) -> None:
        super().__init__()
        self.arguments = {"inputs": list(inputs), "pixels": pixels}
        self._channels = np.array([name in inputs for name in IMAGE_INPUTS], np.float32)
        used = np.array([name in inputs for name in GRAPH_INPUTS], np.float32)
        self._node_inputs, self._edge_inputs = used[:3], used[3:]
        self.register_buffer("image_mean", torch.ones(len(IMAGE_INPUTS)))
        self.node_scaler, self.target_scaler = Standardiser(3), Standardiser(len(TARGETS))

        side, width = min(pixels // 8, 8), PARALLEL * LATENT
        self.cnn = _cnn(side) if self._channels.any() else None
        self.gnn = nn.ModuleList([MessageLayers(3), MessageLayers(width)] if used.any() else [])
        features = 64 * side**2 * bool(self.cnn) + width * bool(self.gnn)
        self.fusion = _mlp([features, _FUSED], normalised=True)
        self.axes = _head([_FUSED, 128, 64, 32], 3, normalised=True)
        self.shape = _head([_FUSED + 3, 128, 64, 32], 3, normalised=True)
        self.orientation = _head([_FUSED + 3, 64, 64, 64], len(ORIENTATIONS), normalised=False)

    def prepare(self, observations: Sequence[Observation]) -> tuple[Tensor | None, Graphs | None]:
        """Normalised images and graphs, on the network's device."""
        device, images, graphs = self.image_mean.device, None, None
        if self.cnn:
            raw = torch.from_numpy(np.array([o.images for o in observations])).to(device)
            scale = torch.from_numpy(self._channels).to(device) / self.image_mean
            # Eq. 9. Noise can make a pixel negative, where the equation has no value.
            images = raw.mul_(scale[:, None, None]).clamp_(min=0).add_(1).log10_().tanh_()
        if self.gnn:
            nodes = np.concatenate([node_features(o.galaxies) for o in observations])
            scaled = self.node_scaler(torch.from_numpy(nodes).to(device))
            edges = [edge_features(o.galaxies) for o in observations]
            for column in np.flatnonzero(self._edge_inputs == 0):
                for block in edges:
                    block[..., column] = 0
            graphs = Graphs(scaled * torch.from_numpy(self._node_inputs).to(device), edges)
        return images, graphs

    def forward(self, images: Tensor | None, graphs: Graphs | None) -> tuple[Tensor, Tensor]:
        """The six standardised `TARGETS`, and the logits of the orientation."""
        features = []
        if self.cnn and images is not None:
            features.append(self.cnn(images.contiguous(memory_format=torch.channels_last)))
        if graphs is not None:
            x = self.gnn[0](graphs.nodes, graphs)
            x = x + self.gnn[1](x, graphs)
            total = x.new_zeros(len(graphs.sizes), x.shape[1]).index_add(0, graphs.graph_of_node, x)
            features.append(total / graphs.sizes.clamp(min=1)[:, None])
        fused = self.fusion(torch.cat(features, dim=1))
        axes = self.axes(fused)
        with_axes = torch.cat([fused, axes], dim=1)
        return torch.cat([axes, self.shape(with_axes)], dim=1), self.orientation(with_axes)


def _cnn(side: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in pairwise([len(IMAGE_INPUTS), 16, 32, 64]):
        convolution = nn.Conv2d(before, after, 3, padding=1, bias=False)
        layers += [convolution, nn.BatchNorm2d(after), nn.GELU(), nn.MaxPool2d(2)]
    return nn.Sequential(*layers, nn.AdaptiveMaxPool2d(side), nn.Flatten())


def _mlp(widths: list[int], normalised: bool) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in pairwise(widths):
        layers += [nn.Linear(before, after), *[nn.LayerNorm(after)] * normalised, nn.GELU()]
    return nn.Sequential(*layers)


def _head(widths: list[int], outputs: int, normalised: bool) -> nn.Sequential:
    return _mlp(widths, normalised).append(nn.Linear(widths[-1], outputs))
