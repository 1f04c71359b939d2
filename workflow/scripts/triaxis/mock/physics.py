"""The mock's cosmology and physical parameters. docs/mock.md gives the basis of each."""

from dataclasses import dataclass

from triaxis.simulations.universe import Universe

BARYON_FRACTION = 0.0486 / 0.3089
DARK_MATTER_PARTICLE_MSUN = 2.5e10
MIN_CLUSTER_MSUN = 1e14
VOLUME_PER_CLUSTER_MPC3 = 3e4


@dataclass(frozen=True)
class Physics:
    minor_ratio: float = 0.56  # c/a of the inner dark matter, at 1e14 Msun
    concentration: float = 5.0  # at 1e14 Msun
    clumps: float = 2.6  # mean number above 2% of the host's mass
    gas_fraction: float = 0.09  # within R500c, at 1e14 Msun
    gas_eccentricity: float = 0.7  # as a share of the dark matter's
    gas_misalignment_deg: float = 15.0  # medians, from the dark matter's major axis
    velocity_misalignment_deg: float = 22.0
    gas_core_r500c: float = 0.15
    non_thermal: float = 0.18  # share of the pressure at R500c
    richness: float = 30.0  # satellites above 1.5e9 Msun per 1e14 Msun
    velocity_bias: float = 1.0


PHYSICS = {
    "fiducial": Physics(),
    # Stronger feedback and a different galaxy model: about the spread between simulation codes.
    "shifted": Physics(
        minor_ratio=0.60,
        concentration=4.5,
        clumps=3.2,
        gas_fraction=0.075,
        gas_eccentricity=0.6,
        gas_misalignment_deg=22.0,
        velocity_misalignment_deg=28.0,
        gas_core_r500c=0.2,
        non_thermal=0.25,
        richness=24.0,
        velocity_bias=1.07,
    ),
}


def universe_for(clusters: int) -> Universe:
    box = (max(clusters, 30) * VOLUME_PER_CLUSTER_MPC3) ** (1 / 3)
    return Universe(0.6774, 0.3089, 0.6911, scale_factor=1.0, box_mpc=box)
