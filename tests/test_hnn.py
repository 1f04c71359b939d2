import numpy as np
import pytest
import torch
from torch_geometric.data import Batch

from plain_hnn import PlainNetwork
from support import random_galaxies
from triaxis.datasets.observation import Observation
from triaxis.datasets.settings import INPUTS
from triaxis.errors import InputError
from triaxis.graphs.features import node_features
from triaxis.graphs.pyg import to_data
from triaxis.models import loop
from triaxis.models.hnn.gradients import gradients
from triaxis.models.hnn.network import HybridNetwork
from triaxis.models.hnn.settings import Hnn
from triaxis.models.hnn.training import learning_rate


@pytest.fixture
def observations(rng):
    return [
        Observation(rng.lognormal(size=(4, 32, 32)).astype("f4"), random_galaxies(rng, n))
        for n in (1, 2, 17, 60)
    ]


def network_for(observations, inputs=INPUTS):
    torch.manual_seed(0)
    network = HybridNetwork(inputs, 32)
    network.node_scaler.fit(
        torch.from_numpy(np.vstack([node_features(o.galaxies) for o in observations]))
    )
    return network


@pytest.mark.parametrize(
    "dtype", [torch.float32, torch.float64], ids=["cpu kernels", "the GPU's path"]
)
def test_outputs_and_gradients_equal_those_of_plain_pyg(observations, dtype):
    network = network_for(observations)
    images, graphs = network.prepare(observations)
    plain, batch = (
        PlainNetwork(network.to(dtype)),
        Batch.from_data_list([to_data(o.galaxies) for o in observations]),
    )
    graphs.nodes, batch.x, batch.edge_attr = (
        t.to(dtype) for t in (graphs.nodes, batch.x, batch.edge_attr)
    )
    results = [
        torch.cat(net(images.to(dtype), g), 1) for net, g in ((network, graphs), (plain, batch))
    ]
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
    for result in results:
        result.square().sum().backward()
    for ours, theirs in zip(network.parameters(), plain.parts.parameters(), strict=True):
        assert (ours.grad - theirs.grad).norm() <= 2e-3 * theirs.grad.norm() + 1e-6


@pytest.mark.parametrize(
    ("name", "column"),
    [("v_rad", "v_los_km_s"), ("l_v", "luminosity_lsun"), ("phi", "position_angle_rad"), ("y", "")],
)
def test_an_ablated_input_has_no_effect(observations, name, column):
    changed = [
        Observation(o.images, o.galaxies | {column: 3 * o.galaxies[column]})
        if column
        else Observation(o.images * np.float32([1, 1, 1, 3])[:, None, None], o.galaxies)
        for o in observations
    ]
    for inputs, same in ((INPUTS, False), ([n for n in INPUTS if n != name], True)):
        network = network_for(observations, inputs).eval()
        assert (
            torch.equal(*(network(*network.prepare(o))[0] for o in (observations, changed))) == same
        )


def test_saliency_is_the_derivative_of_the_output(observations):
    network = network_for(observations).eval()
    images, graphs = network.prepare(observations)
    slope = torch.from_numpy(gradients(network, observations)["lambda_b_mpc"])
    step = 1e-2 * slope / slope.norm()
    change = network(images + step, graphs)[0] - network(images - step, graphs)[0]
    assert change[:, 1].sum().item() == pytest.approx(2 * (step * slope).sum().item(), 0.05)


def test_the_rate_halves_when_the_loss_oscillates_and_restarts_below_the_floor():
    def history(losses, rate):
        return [{"validation_loss": loss, "learning_rate": rate} for loss in losses]

    stuck = [0.5] + [1, 2] * 6
    assert learning_rate(Hnn(), history(range(13, 0, -1), 8e-3)) == 8e-3
    assert learning_rate(Hnn(), history(stuck, 8e-3)) == 4e-3
    assert learning_rate(Hnn(), history(stuck, 1.5e-5)) == 8e-3


def fit(checkpoint=None, killed_after=None, rate=0.05):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Dropout(0.2), torch.nn.Linear(3, 1))
    x, epochs = torch.randn(64, 3), []

    def loss(rows):
        return (network(x[rows]) - x[rows, :1]).square().mean()

    def losses(rng):
        if len(epochs) == killed_after:
            raise KeyboardInterrupt
        epochs.append(1)
        return map(loss, loop.batches(rng.permutation(64), 16))

    loop.fit(
        network, torch.optim.Adam(network.parameters()), losses=losses,
        validation_loss=lambda: loss(np.arange(64)).item(), learning_rate=lambda _: rate,
        max_epochs=8, patience=8, seed=0, checkpoint=checkpoint,
    )  # fmt: skip
    return network[1].weight, len(epochs)


def test_a_killed_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_SAVE_SECONDS", -1)
    checkpoint = loop.Checkpoint(tmp_path / "c.pt", "settings")
    with pytest.raises(KeyboardInterrupt):
        fit(checkpoint, killed_after=5)
    weights, epochs = fit(checkpoint)
    assert epochs == 3
    assert torch.equal(weights, fit()[0])
    assert fit(loop.Checkpoint(checkpoint.path, "other settings"))[1] == 8


def test_a_diverging_loss_is_an_error():
    with pytest.raises(InputError, match="diverged"):
        fit(rate=1e30)
