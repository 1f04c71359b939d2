"""A request's files as the observation that a model is given."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from triaxis.datasets.observation import Observation
from triaxis.errors import InputError
from triaxis.graphs.features import GalaxyColumns
from triaxis.maps.settings import CHANNELS
from triaxis.observations import checks
from triaxis.observations.catalog import read_catalog
from triaxis.observations.ensemble import Ensemble
from triaxis.observations.fits_images import read_image
from triaxis.observations.galaxies import NO_GALAXIES, members_of
from triaxis.observations.maps import Maps
from triaxis.observations.request import Request
from triaxis.observations.sky import Plane, degrees


@dataclass(frozen=True)
class Observed:
    name: str
    plane: Plane
    observation: Observation
    inputs: list[str]
    notes: list[str]


class Observer:
    """Files that several clusters share are read once."""

    def __init__(self, model: Ensemble) -> None:
        self._model = model
        self._catalog, self._image = lru_cache(4)(read_catalog), lru_cache(10)(read_image)

    def __call__(self, request: Request) -> Observed:
        model = self._model
        plane = Plane(degrees(request.ra, "ra"), degrees(request.dec, "dec"), request.redshift)
        if not (request.members or request.images):
            raise InputError(
                "Give at least one of --members, --y and --xray-soft, -medium or -hard."
            )
        for name in [*request.images, *["r_xy"] * bool(request.members)]:
            if name not in model.inputs:
                raise InputError(
                    f"The model was trained without {name}; it takes {', '.join(model.inputs)}. "
                    "Leave that file out, or train on a snapshot with it among training.inputs."
                )
        checks.check_redshift(model, plane.redshift, bool(request.images.keys() - {"y"}))
        galaxies, given, notes = (
            self._galaxies(request, plane) if request.members else (NO_GALAXIES, [], [])
        )
        redshift = plane.redshift if model.observing.redshift else 0.0
        observation = Observation(self._images(request, plane), galaxies, redshift)
        inputs = [name for name in model.inputs if name in [*request.images, *given]]
        checks.check_domain(model, observation, inputs)
        name = request.name or f"J{plane.ra_deg:08.4f}{plane.dec_deg:+08.4f}"
        return Observed(name, plane, observation, inputs, notes)

    def _galaxies(
        self, request: Request, plane: Plane
    ) -> tuple[GalaxyColumns, list[str], list[str]]:
        survey = self._model.observing.galaxies
        catalog = self._catalog(request.members, survey.band, request.band, request.columns)
        galaxies, given = members_of(catalog, plane, survey, request.magnitude_h)
        notes = list(catalog.notes)
        if survey.membership == "fof":
            notes.append("The model learnt from true members, so every galaxy is taken as one.")
        elif "v_rad" not in given:
            notes.append("There are no redshifts, so every galaxy in the aperture is a member.")
        if "l_v" not in given:
            notes.append(
                "There are no magnitudes, so the table is taken to be as deep as the model's."
            )
        return galaxies, given, notes

    def _images(self, request: Request, plane: Plane) -> np.ndarray | None:
        if not (recipe := self._model.recipe):
            return None
        observing, pixels = self._model.observing, recipe["images"]["pixels"]
        maps = Maps(request, plane, recipe["images"], observing, self._image)
        images = np.zeros((len(CHANNELS), pixels, pixels), np.float32)
        for name, path in request.images.items():
            images[CHANNELS.index(name)] = maps.y(path) if name == "y" else maps.xray(path, name)
        if not observing.redshift:  # an ideal model's X-rays are dimmed for one redshift
            images[:3] *= ((1 + plane.redshift) / (1 + recipe["xray"]["redshift"])) ** 3
        return images
