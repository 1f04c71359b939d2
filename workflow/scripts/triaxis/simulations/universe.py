"""The cosmology, epoch and periodic box of one output."""

import math
from dataclasses import dataclass

import numpy as np

from triaxis.units import GRAVITY_MPC_KM2_S2_MSUN

XYZ = ["x_mpc", "y_mpc", "z_mpc"]
VELOCITY = ["vx_km_s", "vy_km_s", "vz_km_s"]


@dataclass(frozen=True)
class Universe:
    h: float
    omega_matter: float
    omega_lambda: float
    scale_factor: float
    box_mpc: float  # physical

    @property
    def hubble_km_s_mpc(self) -> float:
        a, curvature = self.scale_factor, 1 - self.omega_matter - self.omega_lambda
        expansion = self.omega_matter / a**3 + curvature / a**2 + self.omega_lambda
        return 100 * self.h * math.sqrt(expansion)

    @property
    def critical_density_msun_mpc3(self) -> float:
        return 3 * self.hubble_km_s_mpc**2 / (8 * math.pi * GRAVITY_MPC_KM2_S2_MSUN)

    def radius_mpc(self, mass_msun: np.ndarray, overdensity: float | np.ndarray) -> np.ndarray:
        """The radius within which `mass_msun` has `overdensity` times the critical density."""
        return np.cbrt(mass_msun / (4 / 3 * np.pi * overdensity * self.critical_density_msun_mpc3))

    def nearest_image(self, offset_mpc: np.ndarray) -> np.ndarray:
        return offset_mpc - self.box_mpc * np.round(offset_mpc / self.box_mpc)

    def wrap(self, position_mpc: np.ndarray) -> np.ndarray:
        """Positions in [0, box). Rounding can put the first remainder on the far edge."""
        return position_mpc % self.box_mpc % self.box_mpc
