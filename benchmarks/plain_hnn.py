"""The hybrid network's message layers written plainly in PyTorch Geometric, as a reference."""

import copy

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch
from torch_geometric.nn import MessagePassing, global_mean_pool

from triaxis.models.hnn.network import HybridNetwork


class PlainLayer(MessagePassing):
    def __init__(self, mlp: nn.Module) -> None:
        super().__init__(aggr="mean")
        self.mlp = mlp

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor) -> Tensor:
        return self.propagate(edge_index, x=x, edge_attr=edge_attr)

    def message(self, x_i: Tensor, x_j: Tensor, edge_attr: Tensor) -> Tensor:
        return self.mlp(torch.cat([x_i, x_j, edge_attr], dim=1))


class PlainNetwork(nn.Module):
    """A copy of `network`, with the same weights under `self.parts`."""

    def __init__(self, network: HybridNetwork) -> None:
        super().__init__()
        self.parts = copy.deepcopy(network)
        mlps = [layers.get_submodule("mlps").children() for layers in self.parts.gnn]
        self.layers = [[PlainLayer(mlp) for mlp in parallel] for parallel in mlps]

    def forward(self, images: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        def apply(layers: list[PlainLayer], x: Tensor) -> Tensor:
            return torch.cat([layer(x, batch.edge_index, batch.edge_attr) for layer in layers], 1)

        parts = self.parts
        assert parts.cnn is not None
        x = apply(self.layers[0], parts.node_scaler(batch.x))
        x = x + apply(self.layers[1], x)
        pooled = global_mean_pool(x, batch.batch, batch.num_graphs)
        fused = parts.fusion(torch.cat([parts.cnn(images), pooled], dim=1))
        axes = parts.axes(fused)
        with_axes = torch.cat([fused, axes], dim=1)
        return torch.cat([axes, parts.shape(with_axes)], dim=1), parts.orientation(with_axes)
