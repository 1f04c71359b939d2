import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from scipy.stats import kstest

from triaxis.geometry import shape
from triaxis.geometry.labels import morphology, shape_table, subhalo_tensors
from triaxis.geometry.settings import Shapes, Views
from triaxis.geometry.tensors import iterated_ellipsoid, second_moment
from triaxis.geometry.views import rotate, rotate_tensors, rotations
from triaxis.simulations.universe import XYZ

TILT = Rotation.from_euler("y", 30, degrees=True).as_matrix()


def ball(rng, count, power=1 / 3):
    directions = rng.normal(size=(count, 3))
    return directions * (rng.random(count) ** power / np.linalg.norm(directions, axis=1))[:, None]


def test_a_uniform_ellipsoid_gives_its_axes_back(rng):
    values = shape.describe(second_moment(rotate(ball(rng, 400_000) * [3, 2, 1], TILT) + 50))
    np.testing.assert_allclose([values[n] for n in shape.AXES], np.array([3, 2, 1]) / 5**0.5, 5e-3)
    assert values["e1z"] == pytest.approx(0.5, abs=5e-3)
    xx, yy = 9 * 0.75 + 1 * 0.25, 4
    assert values["eps_plus"] == pytest.approx((xx - yy) / (xx + yy), abs=5e-3)
    assert values["delta_eps"] == pytest.approx(1 / 3 - 3 / 11, abs=5e-3)


def test_the_iterated_ellipsoid_is_not_rounded_by_its_aperture(rng):
    points = rotate(ball(rng, 300_000, power=1) * [5, 3.5, 2.5], TILT)
    values = shape.describe(iterated_ellipsoid(points, np.ones(len(points)), 1.0, 2.5))
    assert (values["b_over_a"], values["c_over_a"]) == pytest.approx((0.7, 0.5), abs=0.02)


@given(st.integers(0, 10**9))
def test_tensors_turn_as_their_points_do(seed):
    points = np.random.default_rng(seed).normal(size=(20, 3)) * [3, 2, 1]
    turn = rotations(seed, Views(count=2))[1]
    turned = rotate_tensors(second_moment(points), turn)
    np.testing.assert_allclose(turned, second_moment(rotate(points, turn)), atol=1e-10)


def test_views_start_along_z_and_are_isotropic():
    turns = rotations(7, Views(count=1000))
    np.testing.assert_array_equal(turns[0], np.eye(3))
    np.testing.assert_array_equal(turns[:5], rotations(7, Views(count=5)))
    assert kstest(np.abs(turns[1:, 2, 0]), "uniform").pvalue > 0.01


def test_classes():
    assert shape.orientation_class(np.array([0, 0.29, 0.3, 0.69, 0.7, 1])).tolist() == [
        0,
        0,
        1,
        1,
        2,
        2,
    ]
    classes = morphology(np.array([0.1, 0.1, 0.6, -0.4]), np.array([0.9, 0.5, 0.9, 0.1]), Shapes())
    assert classes.tolist() == ["false_sphere", "ambiguous", "spheroid", "ellipsoid"]


def test_a_cluster_with_two_subhalos_is_counted_out(rng):
    subhalos = pd.DataFrame(rng.normal(size=(12, 3)), columns=XYZ).assign(
        group_id=[0] * 10 + [1] * 2
    )
    table, excluded = shape_table(
        pd.DataFrame(index=[0, 1]), subhalo_tensors(subhalos), Views(), Shapes()
    )
    assert set(table.group_id) == {0}
    assert excluded == {"fewer than 4 subhalos": 1}
