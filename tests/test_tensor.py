import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from support import random_galaxies
from triaxis.datasets.observation import Observation
from triaxis.datasets.settings import INPUTS
from triaxis.geometry.shape import AXES
from triaxis.geometry.tensors import COMPONENTS, from_columns, to_columns
from triaxis.models.predictions import crps
from triaxis.models.tensor import posterior, targets
from triaxis.models.tensor.gradients import gradients
from triaxis.models.tensor.network import TensorNetwork
from triaxis.profiles.columns import GAS, OVERDENSITIES, TOTAL


def observation(rng, count=40):
    axis = np.linspace(-1, 1, 32)
    blob = 1 / (0.02 + (axis - 0.1 * rng.normal()) ** 2 + 2 * (axis[:, None] - 0.3 * axis) ** 2)
    return Observation(
        (blob * rng.lognormal(0, 0.3, (4, 32, 32))).astype("f4"), random_galaxies(rng, count)
    )


@pytest.fixture(scope="module")
def network():
    """The symmetries hold for any weights, so these are random."""
    torch.manual_seed(0)
    network, rng = (
        TensorNetwork(INPUTS, 32, True, members=2, width=16, components=3).eval(),
        np.random.default_rng(1),
    )
    network.inputs.scaler.fit(network.inputs.measure([observation(rng) for _ in range(30)]))
    network.target_scaler.spread.fill_(0.2)
    for name, weights in network.linear.named_buffers():
        if name.startswith("weights"):
            weights.normal_(0, 0.03)
    return network


def draw(network, one, inputs=INPUTS):
    subset = torch.tensor([network.inputs.subset(inputs)])
    samples = posterior.sample(network, network.inputs.measure([one]), subset, 256)
    return pd.DataFrame({name: values[0] for name, values in samples.items()})


def transformed(one, name):
    g, images = one.galaxies, one.images
    if name == "turn":
        changes = {
            "x_mpc": -g["y_mpc"],
            "y_mpc": g["x_mpc"],
            "position_angle_rad": g["position_angle_rad"] + np.pi / 2,
        }
        return Observation(np.rot90(images, -1, (1, 2)), g | changes), [
            [0, -1, 0],
            [1, 0, 0],
            [0, 0, 1],
        ]
    if name == "flip":
        changes = {"y_mpc": -g["y_mpc"], "position_angle_rad": -g["position_angle_rad"]}
        return Observation(images[:, ::-1], g | changes), np.diag([1, -1, 1])
    if name == "mirror":
        return Observation(images, g | {"v_los_km_s": -g["v_los_km_s"]}), np.diag([1, 1, -1])
    return Observation(images, {key: values[::-1] for key, values in g.items()}), np.eye(3)


@pytest.mark.parametrize("inputs", [INPUTS, ["y"], ["r_xy", "v_rad"]], ids=["all", "y", "galaxies"])
@pytest.mark.parametrize("name", ["turn", "flip", "mirror", "reorder"])
def test_every_sample_turns_with_the_inputs(network, rng, name, inputs):
    one = observation(rng)
    other, matrix = transformed(one, name)
    before, after = (draw(network, o, inputs) for o in (one, other))
    expected = matrix @ from_columns(before[list(COMPONENTS)].to_numpy()) @ np.transpose(matrix)
    found = from_columns(after[list(COMPONENTS)].to_numpy())
    assert np.abs(expected[:, None] - found).max((2, 3)).min(1).max() < 1e-3
    np.testing.assert_allclose(np.sort(before[TOTAL[3]]), np.sort(after[TOTAL[3]]), 1e-3)


def test_without_velocities_the_tilt_has_both_signs_equally(network, rng):
    tilt = draw(network, observation(rng), ["y", "r_xy"]).q_xz_mpc2
    np.testing.assert_allclose(np.sort(tilt), np.sort(-tilt), atol=1e-5)
    assert tilt.std() > 0.01


def test_an_input_that_is_not_given_has_no_effect(network, rng):
    one, other = observation(rng), observation(rng)
    other.images[3] = one.images[3]
    pd.testing.assert_frame_equal(draw(network, one, ["y"]), draw(network, other, ["y"]))
    assert not draw(network, one).equals(draw(network, other))


def test_samples_are_consistent(network, rng):
    samples = draw(network, observation(rng))
    assert (np.diff(samples[AXES]) <= 0).all()
    assert (np.diff(samples[TOTAL]) <= 0).all()
    assert (np.diff(samples[GAS]) <= 0).all()
    np.testing.assert_allclose(samples.delta_eps, samples.c_over_a - samples.eps_fov)


def test_saliency_follows_the_posterior_mean(network, rng):
    one = observation(rng)
    slope = gradients(network, [one])["lambda_a_mpc"][0]
    step = 0.05 * slope / np.abs(slope).max()
    means = [
        draw(
            network, Observation(np.sinh(np.arcsinh(one.images) + sign * step), one.galaxies)
        ).lambda_a_mpc.mean()
        for sign in (-1, 0, 1)
    ]
    assert means[0] < means[1] < means[2]


@given(st.integers(0, 10**6))
def test_any_tensor_survives_its_coordinates(seed):
    root = np.random.default_rng(seed).normal(size=(1, 3, 5))
    q = root @ root.transpose(0, 2, 1)
    np.testing.assert_allclose(
        targets.decode_shape(targets.encode_shape(pd.DataFrame(to_columns(q)))), q, atol=1e-4
    )


def test_a_smooth_profile_survives_its_coordinates():
    x = np.log(np.array(OVERDENSITIES) / 200)
    total = 3e14 * np.exp(-0.3 * x - 0.05 * x**2)
    table = pd.DataFrame(
        [[*total, *total**0.9, 1.1]], columns=[*TOTAL, *GAS, "projected_mass_ratio"]
    )
    decoded = targets.decode_profiles(targets.encode_profiles(table))
    np.testing.assert_allclose(np.column_stack(decoded), table, 1e-4)


def test_crps_of_a_gaussian():
    draws = norm.ppf((np.arange(4000) + 0.5) / 4000)
    assert crps(draws, 1.0) == pytest.approx(
        2 * norm.cdf(1) - 1 + 2 * norm.pdf(1) - np.pi**-0.5, 1e-3
    )
