import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peers import yt_projection
from support import image_error
from triaxis.geometry.settings import Views
from triaxis.geometry.views import rotate, rotations
from triaxis.maps.projector import Projector
from triaxis.maps.settings import Images


def project(position, h, values, pixels, turn=None):
    values = np.broadcast_to(np.reshape(values, (-1, 1)), (len(position), 4))
    projector = Projector(
        np.array(position), np.broadcast_to(h, len(position)), values, Images(pixels=pixels)
    )
    return projector.project(np.eye(3) if turn is None else turn)


@pytest.mark.parametrize("pixels", [32, 128, 512])
@given(log_h=st.floats(-2, np.log10(30)), x=st.floats(-1, 1), y=st.floats(-1, 1))
def test_flux_is_conserved_for_cells_of_any_size_and_place(pixels, log_h, x, y):
    pixel = 8 / pixels
    image = project([[x * pixel, y * pixel, 0]], min(10**log_h, pixels / 3) * pixel, 2.0, pixels)
    np.testing.assert_allclose(image.sum((1, 2)) * pixel**2, 2, 1e-4)
    assert image.min() >= 0


def test_a_tiny_cell_on_a_pixel_corner_keeps_its_flux():
    image = project([[0, 0, 0]], 1e-3, 1.0, 32)[0]
    assert image[15:17, 15:17].sum() * 0.25**2 == pytest.approx(1, 1e-6)


def test_a_fine_map_bins_down_to_the_coarse_one(rng):
    position, h = rng.normal(0, 0.8, (100_000, 3)), 10 ** rng.uniform(-2, 0, 100_000)
    fine = project(position, h, 1.0, 256).reshape(4, 32, 8, 32, 8).mean((2, 4))
    assert image_error(project(position, h, 1.0, 32), fine).max() < 5e-3


@pytest.mark.parametrize("pixels", [16, 128])
def test_a_uniform_slab_has_its_column_at_any_resolution(pixels):
    axis = np.arange(-5, 5, 0.1) + 0.013
    position = np.stack(np.meshgrid(axis, axis, [0, 1, 4.5]), -1).reshape(-1, 3)
    image = project(position, 0.4, 0.01, pixels)  # the third layer lies beyond the depth
    assert image.mean() == pytest.approx(2, 2e-3)
    np.testing.assert_allclose(image, 2, 0.03)


def test_x_runs_along_the_last_axis_and_views_turn_the_cells(rng):
    assert np.argwhere(project([[2.1, -0.9, 0]], 0.01, 1.0, 8)[0]).tolist() == [[3, 6]]
    position, turn = rng.normal(0, 1, (5000, 3)) * [1.5, 1, 0.5], rotations(1, Views(count=2))[1]
    turned = project(rotate(position, turn), 0.3, 1.0, 32)
    assert image_error(project(position, 0.3, 1.0, 32, turn), turned).max() < 1e-4


def test_maps_agree_with_yt_where_the_grid_resolves_the_cells(rng):
    position, h = rng.normal(0, 1, (3000, 3)), rng.uniform(0.25, 1.5, 3000)
    values = rng.lognormal(size=(3000, 4))
    ours = Projector(position, h, values, Images()).project(np.eye(3))
    assert image_error(ours, yt_projection(position, h, values, Images())).max() < 0.02
