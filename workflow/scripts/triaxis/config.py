"""The whole config, validated before any job starts."""

import difflib
import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, ValidationError, model_validator

from triaxis.cutouts.settings import Cutouts
from triaxis.datasets.settings import IMAGE_INPUTS, INPUTS, Folds, Input
from triaxis.errors import InputError
from triaxis.geometry.settings import Shapes, Views
from triaxis.instruments.settings import Observing
from triaxis.maps.settings import Gas, Images, Xray
from triaxis.models.forest.settings import Forest
from triaxis.models.hnn.settings import Hnn
from triaxis.models.tensor.settings import TensorModel
from triaxis.settings import AnyCase, Name, Section
from triaxis.simulations.settings import Galaxies, Selection, Source

ShapeModel = Annotated[Literal["hnn", "tensor"], AnyCase]


class Jobs(Section):
    shards: int | None = Field(default=None, ge=1, le=999)


class Training(Section):
    models: list[ShapeModel] = Field(default=["tensor", "hnn"], min_length=1)
    inputs: list[Input] = Field(default=list(INPUTS), min_length=1)
    seeds: PositiveInt = 3
    simulations: list[Name] | None = Field(default=None, min_length=1)
    transfer: bool = True
    hnn_on_all_views: bool = False
    forest_on_scaled_field: bool = False
    observing_effects: bool = True


class Ablations(Section):
    models: list[ShapeModel] = ["tensor", "hnn"]
    without: dict[Name, Annotated[list[Input], Field(min_length=1)] | None] = {}
    run: list[Name] | None = None

    @model_validator(mode="after")
    def _names_known(self) -> Self:
        if unknown := set(self.run or ()) - self.without.keys():
            raise ValueError(f"`run` names {sorted(unknown)}, which `without` does not list")
        return self


class Predict(Section):
    clusters: str | None = None
    model: str | None = None


class Config(Section):
    simulations: list[Source] = []
    selection: Selection = Selection()
    galaxies: Galaxies = Galaxies()
    cutouts: Cutouts = Cutouts()
    views: Views = Views()
    shapes: Shapes = Shapes()
    images: Images = Images()
    xray: Xray = Xray()
    gas: Gas = Gas()
    folds: Folds = Folds()
    training: Training = Training()
    observing: Observing = Observing()
    tensor: TensorModel = TensorModel()
    hnn: Hnn = Hnn()
    forest: Forest = Forest()
    ablations: Ablations = Ablations()
    predict: Predict = Predict()
    jobs: Jobs = Jobs()
    pathvars: dict[str, str] = {}

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        names = [source.name for source in self.simulations]
        if len({name.lower() for name in names}) < len(names):
            raise ValueError(f"simulations: the names {names} must differ")
        if unknown := set(self.training.simulations or ()) - set(names):
            raise ValueError(f"training.simulations: {sorted(unknown)} are not among {names}")
        corner = math.hypot(self.images.width_mpc, self.images.width_mpc, self.images.depth_mpc) / 2
        if self.cutouts.radius_mpc < 0.995 * corner:
            raise ValueError(
                f"cutouts.radius_mpc must be at least {corner + 0.005:.2f}, to hold a field of "
                "images.width_mpc and images.depth_mpc in every view"
            )
        return self

    @model_validator(mode="after")
    def _observing_is_possible(self) -> Self:
        observing, survey = self.observing, self.observing.galaxies
        reach = (survey.aperture_mpc or 0) + 3 * observing.miscentring_mpc
        if survey.membership == "observed" and reach > self.galaxies.cylinder_radius_mpc:
            raise ValueError(
                f"galaxies.cylinder_radius_mpc must be at least {reach:g}, to hold "
                "observing.galaxies.aperture_mpc about a wrong centre"
            )
        with_xrays = set(self.training.inputs) & set(IMAGE_INPUTS[:3])
        if with_xrays and not all(map(self.xray.holds_at, observing.redshift or ())):
            raise ValueError(
                "observing.redshift must lie within 10% in 1 + z of xray.redshift, which sets the "
                "bands' rest-frame energies. Change one, or leave the X-rays out of training.inputs"
            )
        return self


def validate(values: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        lines = "".join(f"\n  {_explain(problem)}" for problem in error.errors())
        raise InputError(f"The config is not valid:{lines}") from None


def _explain(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        schema = Config.model_json_schema()
        known = {k for part in [schema, *schema["$defs"].values()] for k in part["properties"]}
        similar = difflib.get_close_matches(str(problem["loc"][-1]).lower(), known, 1)
        return f"{key}: unknown key" + "".join(f" (a similar one is {name})" for name in similar)
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}".removeprefix(": ")
    given = "" if problem["type"] == "missing" else f" (got {problem['input']!r})"
    return f"{key}: {problem['msg']}{given}"
