"""What a user says about one cluster. Each field is an option of `triaxis predict`, an argument
of `triaxis.predict`, and a column of a table of clusters.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, ValidationError

from triaxis.errors import InputError
from triaxis.maps.settings import BANDS
from triaxis.settings import AnyCase, Section


def _option(description: str, **limits: Any) -> Any:
    return Field(default=None, description=description, **limits)


class Request(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str | None = _option("the cluster's name, for the outputs")
    ra: str = Field(description="the centre: degrees, or hours as 11:44:36.5")
    dec: str = Field(description="the centre: degrees, or as +19:45:32")
    redshift: float = Field(description="the cluster's redshift", gt=0, le=3)

    members: Path | None = _option("a table of galaxies: CSV, ECSV, FITS, VOTable or parquet")
    columns: str | None = _option("columns with unusual names, as ra=ALPHA,redshift=ZBEST")
    band: Annotated[Literal["v", "g", "r"] | None, AnyCase] = _option(
        "v, g or r: the band of a magnitude or luminosity column whose name does not say"
    )
    magnitude_h: float | None = _option(
        "the h that absolute magnitudes assume, such as 0.7 or 1", ge=0.4, le=1
    )

    y: Path | None = _option("a FITS image of Compton y; FILE[N] picks an extension")
    y_unit: str | None = _option("in place of BUNIT: 1, or a factor such as 1e-6")
    y_pixel_arcmin: float | None = _option("for a map without WCS, centred, with north up", gt=0)
    y_beam_arcmin: float | None = _option("the beam's FWHM, in place of BMAJ", ge=0)
    y_mask: Path | None = _option("a FITS image on the same pixels; 0 is masked")

    xray_soft: Path | None = _option("a FITS image in the model's soft band")
    xray_medium: Path | None = _option("in its medium band")
    xray_hard: Path | None = _option("in its hard band")
    xray_unit: str | None = _option("in place of BUNIT, such as ph/s/cm2/arcsec2 or counts")
    xray_pixel_arcmin: float | None = _option("for images without WCS, centred, north up", gt=0)
    xray_mask: Path | None = _option("point sources, on the same pixels; 0 is masked")
    exposure_soft: Path | None = _option("for counts: the exposure map, in seconds")
    exposure_medium: Path | None = _option("the same for the medium band")
    exposure_hard: Path | None = _option("the same for the hard band")
    counts_to_flux_soft: float | None = _option("unabsorbed photons/cm2 per count", gt=0)
    counts_to_flux_medium: float | None = _option("the same for the medium band", gt=0)
    counts_to_flux_hard: float | None = _option("the same for the hard band", gt=0)
    background_soft: float | None = _option("counts/s/arcmin2 to subtract; 0 for none", ge=0)
    background_medium: float | None = _option("the same for the medium band", ge=0)
    background_hard: float | None = _option("the same for the hard band", ge=0)

    @property
    def images(self) -> dict[str, Path]:
        paths = {band: getattr(self, f"xray_{band}") for band in BANDS} | {"y": self.y}
        return {channel: path for channel, path in paths.items() if path}


PATHS = [name for name, field in Request.model_fields.items() if field.annotation == Path | None]


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def make_request(values: Mapping[str, Any]) -> Request:
    try:
        return Request.model_validate({k: v for k, v in values.items() if v is not None})
    except ValidationError as error:
        problems = (
            f"{flag(str(problem['loc'][0]))}: {problem['msg']}" for problem in error.errors()
        )
        raise InputError("; ".join(problems) + ".") from None
