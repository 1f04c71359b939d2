"""Message passing on complete graphs (Delgado et al., section 2.3.3).

A message is a three-layer MLP of (receiver, source, edge), and a node takes the mean of its
messages. The first linear map acts on nodes before they are paired, the last acts after the mean,
and the four parallel layers run as one. That leaves little to do per edge.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from triaxis.models.hnn import kernels

PARALLEL, HIDDEN, LATENT = 4, 8, 16

_EDGES_PER_CHUNK = 1 << 20


@dataclass
class Graphs:
    """A batch of complete graphs: stacked nodes, and a (receiver, source, 2) block for each."""

    nodes: Tensor
    edges: Sequence[np.ndarray]

    @cached_property
    def sizes(self) -> Tensor:
        return torch.tensor([len(block) for block in self.edges], device=self.nodes.device)

    @cached_property
    def graph_of_node(self) -> Tensor:
        return torch.repeat_interleave(self.sizes)

    @cached_property
    def edge_list(self) -> tuple[Tensor, Tensor, Tensor]:
        """Receivers, sources and features, without self-loops."""
        per_node = self.sizes[self.graph_of_node]
        receiver = torch.repeat_interleave(per_node)
        first_node = (self.sizes.cumsum(0) - self.sizes)[self.graph_of_node]
        shift = first_node - (per_node.cumsum(0) - per_node)
        source = torch.arange(len(receiver), device=receiver.device) + shift[receiver]
        features = torch.from_numpy(np.concatenate([block.reshape(-1, 2) for block in self.edges]))
        keep = receiver != source
        return receiver[keep], source[keep], features.to(self.nodes)[keep]


class MessageLayers(nn.Module):
    """Four unshared layers side by side. Their outputs are concatenated."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.mlps = nn.ModuleList(
            nn.Sequential(
                nn.Linear(2 * features + 2, HIDDEN),
                nn.LayerNorm(HIDDEN),
                nn.GELU(),
                nn.Linear(HIDDEN, HIDDEN),
                nn.LayerNorm(HIDDEN),
                nn.GELU(),
                nn.Linear(HIDDEN, LATENT),
            )
            for _ in range(PARALLEL)
        )

    def forward(self, x: Tensor, graphs: Graphs) -> Tensor:
        def stacked(layer: int, name: str, centred: bool = False) -> Tensor:
            values = torch.stack([mlp.get_parameter(f"{layer}.{name}") for mlp in self.mlps])
            return (values - values.mean(1, keepdim=True) if centred else values).flatten(0, 1)

        n = x.shape[1]
        to_receiver, to_source, to_edge = stacked(0, "weight", True).split([n, n, 2], dim=1)
        lanes = torch.arange(kernels.LANES, device=x.device)
        second = stacked(3, "weight", True)
        weights = torch.stack(
            [
                *to_edge.T,
                *(stacked(1, "weight"), stacked(1, "bias"), stacked(3, "bias", True)),
                *(stacked(4, "weight"), stacked(4, "bias")),
                *(second[lanes, lanes % HIDDEN ^ k] for k in range(HIDDEN)),
            ]
        )
        receivers = functional.linear(x, to_receiver, stacked(0, "bias", True))
        fused = x.device.type == "cpu" and x.dtype == torch.float32
        total = (_FusedSum.apply if fused else _chunked_sum)(
            receivers, functional.linear(x, to_source), weights, graphs
        )
        neighbours = (graphs.sizes[graphs.graph_of_node] - 1)[:, None]
        last = torch.block_diag(*stacked(6, "weight").chunk(PARALLEL))
        mean = functional.linear(total / neighbours.clamp(min=1), last, stacked(6, "bias"))
        return mean * (neighbours > 0)


class _FusedSum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, receivers: Tensor, sources: Tensor, w: Tensor, graphs: Graphs) -> Tensor:
        ctx.arrays = r, s, weights = [
            t.detach().contiguous().numpy() for t in (receivers, sources, w)
        ]
        ctx.graphs, out = graphs, np.zeros_like(r)
        _each_graph(graphs, lambda _, n, edges: kernels.forward(r[n], s[n], edges, weights, out[n]))
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        (r, s, w), g = ctx.arrays, gradients[0].contiguous().numpy()
        d_r, d_s = np.zeros_like(r), np.zeros_like(s)
        d_w = np.zeros((len(ctx.graphs.edges), *w.shape), np.float32)
        _each_graph(
            ctx.graphs,
            lambda k, n, edges: kernels.backward(
                r[n], s[n], edges, w, g[n], d_r[n], d_s[n], d_w[k]
            ),
        )
        return torch.from_numpy(d_r), torch.from_numpy(d_s), torch.from_numpy(d_w.sum(0)), None


def _each_graph(graphs: Graphs, work: Callable[[int, slice, np.ndarray], None]) -> None:
    sizes = graphs.sizes.numpy()
    ends = np.cumsum(sizes)
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        jobs = [
            pool.submit(work, k, slice(ends[k] - sizes[k], ends[k]), graphs.edges[k])
            for k in np.argsort(-sizes)
        ]
    for job in jobs:
        job.result()


def _chunked_sum(receivers: Tensor, sources: Tensor, w: Tensor, graphs: Graphs) -> Tensor:
    """The same sum in torch, for GPUs. Chunks are computed again on the way back."""
    lanes = torch.arange(kernels.LANES, device=w.device)
    partners = lanes ^ torch.arange(HIDDEN, device=w.device)[:, None]
    second = w.new_zeros(kernels.LANES, kernels.LANES).scatter(0, partners, w[kernels.DIAGONALS :])

    def activate(z: Tensor, gain: int) -> Tensor:
        z = z.unflatten(1, (PARALLEL, HIDDEN))
        unit = (z * torch.rsqrt(z.square().mean(2, keepdim=True) + 1e-5)).flatten(1)
        return functional.gelu(unit * w[gain] + w[gain + 1])

    def chunk(i: Tensor, j: Tensor, edge: Tensor) -> Tensor:
        hidden = activate(receivers[i] + sources[j] + edge @ w[: kernels.GAIN_1], kernels.GAIN_1)
        hidden = activate(hidden @ second + w[kernels.BIAS_2], kernels.GAIN_2)
        return torch.zeros_like(receivers).index_add(0, i, hidden)

    chunks = zip(*(column.split(_EDGES_PER_CHUNK) for column in graphs.edge_list), strict=True)
    return sum((checkpoint(chunk, *c, use_reentrant=False) for c in chunks), receivers * 0)
