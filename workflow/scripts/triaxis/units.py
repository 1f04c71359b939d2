"""Physical constants, in cgs unless the name says otherwise."""

import math

# The megaparsec and the solar mass have Gadget's and AREPO's values, so that a mass of
# 1 in a file is exactly 1e10 Msun/h here.
MPC_CM = 3.085678e24
MSUN_G = 1.989e33
KM_CM = 1e5

GRAVITY = 6.6743e-8
PROTON_G = 1.67262192e-24
BOLTZMANN_ERG_K = 1.380649e-16
KEV_ERG = 1.602176634e-9
THOMSON_CM2 = 6.6524587e-25
ELECTRON_ERG = 8.18710578e-7
LIGHT_KM_S = 299792.458

KEV_K = KEV_ERG / BOLTZMANN_ERG_K
GRAVITY_MPC_KM2_S2_MSUN = GRAVITY * MSUN_G / MPC_CM / KM_CM**2
STERADIAN_ARCSEC2 = (180 * 3600 / math.pi) ** 2

HYDROGEN_FRACTION = 0.76
IONISED_ELECTRON_ABUNDANCE = (1 + HYDROGEN_FRACTION) / (2 * HYDROGEN_FRACTION)

# Absolute magnitudes of the Sun (Willmer 2018): Vega for V, AB for g and r.
SUN_MAGNITUDE = {"v": 4.81, "g": 5.11, "r": 4.65}
