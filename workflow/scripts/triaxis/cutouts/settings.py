"""Config: how much is kept around each cluster."""

from pydantic import Field

from triaxis.settings import Section


class Cutouts(Section):
    radius_mpc: float = Field(default=6.93, gt=0, le=100)
    matter_radius_r200c: float = Field(default=2.5, ge=1.5, le=10)
