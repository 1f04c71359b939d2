"""Config: views and shape labels."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from triaxis.settings import AnyCase, Section


class Views(Section):
    count: int = Field(default=29, ge=1, le=1000)
    seed: NonNegativeInt = 0


class Shapes(Section):
    label: Annotated[Literal["subhalos", "r200c", "r500c"], AnyCase] = "subhalos"
    spheroid_min_delta_eps: float = Field(default=0.3, ge=0.2, le=1)
    ellipsoid_max_delta_eps: float = Field(default=-0.2, ge=-1, le=0)
