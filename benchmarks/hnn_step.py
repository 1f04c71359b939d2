"""One training step of `hnn` on 128 x 128 images, against the same network in plain PyG. Triaxis's
time includes building its edge features, and PyG's does not.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from timing import call
from triaxis.datasets.observation import Observation
from triaxis.datasets.settings import INPUTS
from triaxis.graphs.features import node_features
from triaxis.models.hnn.network import HybridNetwork


def measure(scratch: Path) -> Iterator[str]:
    for clusters, largest in ((16, 200), (128, 800)):
        costs = [
            call(__name__, "step", kind, clusters, largest, scratch) for kind in ("ours", "pyg")
        ]
        (ours, edges), (peer, _) = (map(float, cost.output.split()) for cost in costs)
        results = [torch.load(scratch / f"{kind}.pt") for kind in ("ours", "pyg")]
        outputs, gradients = (
            float((a - b).norm() / b.norm()) for a, b in zip(*results, strict=True)
        )
        yield (
            f"{clusters} clusters, {edges / 1e6:.2f} million edges: Triaxis {ours:.2f} s, "
            f"{costs[0].gigabytes:.2f} GB; PyG {peer:.2f} s ({peer / ours:.1f} x), "
            f"{costs[1].gigabytes:.2f} GB; outputs differ by {outputs:.0e}, gradients by "
            f"{gradients:.0e}"
        )


def step(kind: str, clusters: str, largest: str, scratch: str) -> None:
    rng = np.random.default_rng(0)
    sizes = np.clip(rng.lognormal(np.log(60), 0.9, int(clusters)), 10, int(largest)).astype(int)
    sizes[sizes.argmax()] = int(largest)
    observations = [_observation(rng, size) for size in sizes]
    torch.manual_seed(0)
    network = HybridNetwork(INPUTS, 128)
    network.node_scaler.fit(
        torch.from_numpy(np.vstack([node_features(o.galaxies) for o in observations]))
    )
    trained: torch.nn.Module = network
    if kind == "pyg":
        from torch_geometric.data import Batch

        from plain_hnn import PlainNetwork
        from triaxis.graphs.pyg import to_data

        trained = PlainNetwork(network)
        inputs = (
            network.prepare(observations)[0],
            Batch.from_data_list([to_data(o.galaxies) for o in observations]),
        )
    optimizer, seconds = torch.optim.Adam(trained.parameters(), 0), []
    for _ in range(2):  # the first warms up
        began = time.perf_counter()
        optimizer.zero_grad()
        outputs = torch.cat(
            trained(*(inputs if kind == "pyg" else network.prepare(observations))), 1
        )
        outputs.square().mean().backward()
        optimizer.step()
        seconds.append(time.perf_counter() - began)
    gradients = torch.cat([p.grad.flatten() for p in trained.parameters() if p.grad is not None])
    torch.save([outputs.detach(), gradients], f"{scratch}/{kind}.pt")
    print(seconds[-1], sizes @ (sizes - 1))


def _observation(rng: np.random.Generator, count: int) -> Observation:
    names = ["x_mpc", "y_mpc", "v_los_km_s", "position_angle_rad", "r_xy_mpc", "luminosity_lsun"]
    galaxies = dict(
        zip(names, [*rng.normal(size=(4, count)), *rng.lognormal(size=(2, count))], strict=True)
    )
    galaxies = {name: values.astype("f4") for name, values in galaxies.items()}
    return Observation(
        rng.lognormal(size=(4, 128, 128)).astype("f4"),
        galaxies | {"has_axis": rng.random(count) < 0.3},
    )
