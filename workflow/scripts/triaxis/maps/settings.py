"""Config: images, the X-ray model and the gas."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from triaxis.errors import InputError
from triaxis.settings import AnyCase, Section

BANDS = ("soft", "medium", "hard")
CHANNELS = (*BANDS, "y")


class Images(Section):
    pixels: int = Field(default=128, ge=8, le=2048)
    width_mpc: PositiveFloat = 8.0
    depth_mpc: PositiveFloat = 8.0


class Bands(Section):
    soft: tuple[float, float] = (0.5, 1.2)
    medium: tuple[float, float] = (1.2, 2.0)
    hard: tuple[float, float] = (2.0, 7.0)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        for name, (low, high) in self:
            if not 0.1 <= low < high <= 30:
                raise ValueError(f"{name} must be [low, high], between 0.1 and 30 keV")
        return self


class Xray(Section):
    emissivity: Annotated[Literal["apec", "table", "bremsstrahlung"], AnyCase] = "apec"
    table: str | None = None
    apec_folder: str | None = None
    apec_version: str = Field(default="3.1.3", pattern=r"^\d+(\.\d+)*$")
    redshift: float = Field(default=0.05, ge=0, le=3)
    bands: Bands = Bands()

    @model_validator(mode="after")
    def _table_given(self) -> Self:
        if (self.emissivity == "table") != (self.table is not None):
            raise ValueError("`emissivity: table` and `table: PATH` go together")
        return self

    def holds_at(self, redshift: float) -> bool:
        """Whether the images serve at another redshift, once their dimming is corrected."""
        return abs((1 + redshift) / (1 + self.redshift) - 1) <= 0.1


class Gas(Section):
    metallicity_solar: float | None = Field(default=None, ge=0, le=10)
    solar_metal_fraction: PositiveFloat = 0.01928
    min_temperature_k: NonNegativeFloat = 3e5
    max_density_g_cm3: PositiveFloat = 5e-25
    smoothing_factor: PositiveFloat = 2.0


def check_gas(name: str, has: dict[str, bool], emissivity: str, settings: Gas) -> None:
    """Refuse a snapshot that lacks what the images need."""
    if not has["gas"]:
        raise InputError(f"{name} is a run without gas, so it has no X-ray or SZ images.")
    if (
        not has["metallicity"]
        and settings.metallicity_solar is None
        and emissivity != "bremsstrahlung"
    ):
        raise InputError(
            f"The gas of {name} has no metallicity (GFM_Metallicity or Metallicity). Set "
            "gas.metallicity_solar to a constant, such as 0.3, or give the dataset's name as "
            "`fields: {metallicity: NAME}` in `simulations`."
        )
