"""Hot atmospheres near hydrostatic equilibrium, sampled as cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.integrate import cumulative_trapezoid

from triaxis.mock import sampling
from triaxis.mock.halos import Halo
from triaxis.mock.physics import BARYON_FRACTION, Physics
from triaxis.simulations.universe import Universe
from triaxis.units import IONISED_ELECTRON_ABUNDANCE

Cells = dict[str, np.ndarray]

_SOLAR_METALS = 0.0194


@dataclass(frozen=True)
class Atmosphere:
    halo: Halo
    centre_mpc: np.ndarray
    stretch: np.ndarray
    outer_stretch: np.ndarray
    radii: np.ndarray  # in units of R200c, evenly spaced in their square root
    density_msun_mpc3: np.ndarray
    pressure: np.ndarray  # thermal, in Msun/Mpc^3 (km/s)^2

    def at(self, position_mpc: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Density and pressure."""
        offset = (position_mpc - self.centre_mpc) / self.halo.radius_mpc
        near = np.flatnonzero(np.einsum("ij,ij->i", offset, offset) < (2 * self.radii[-1]) ** 2)
        inner, outer = (
            np.linalg.norm(offset[near] @ np.linalg.inv(stretch), axis=1)
            for stretch in (self.stretch, self.outer_stretch)
        )
        r = inner + (outer - inner) * inner**2 / (inner**2 + 0.8)
        density, pressure = np.zeros((2, len(offset)))
        density[near] = np.interp(r, self.radii, self.density_msun_mpc3)
        pressure[near] = np.interp(r, self.radii, self.pressure)
        return density, pressure


def draw_atmosphere(rng: Generator, halo: Halo, physics: Physics) -> Atmosphere:
    r = 6 * np.linspace(0.01, 1, 400) ** 2
    enclosed = sampling.nfw_mass(halo.concentration * r) / sampling.nfw_mass(halo.concentration)
    r500 = np.interp(-2.5, -enclosed / r**3, r)
    x, mass14 = r / r500, halo.mass_msun / 1e14

    # The form of Vikhlinin et al. 2006. Concentrated halos have small, cuspy cores.
    core = physics.gas_core_r500c * (halo.concentration / 4.8) ** -0.6 * rng.lognormal(0, 0.3)
    cusp, beta = rng.uniform(0, 1.5), rng.normal(0.56 * mass14**0.07, 0.04)
    density = (x / core) ** (-cusp / 2) * (1 + (x / core) ** 2) ** (cusp / 4 - 1.5 * beta)
    density *= (1 + (x / 1.3) ** 3) ** (-rng.normal(1.7, 0.4) / 6)
    shells = cumulative_trapezoid(4 * np.pi * r**2 * density, r, initial=0) * halo.radius_mpc**3
    fraction = min(physics.gas_fraction * mass14**0.16, 0.9 * BARYON_FRACTION)
    gas500 = fraction * rng.lognormal(0, 0.045) * 2.5 * r500**3 * halo.mass_msun
    density *= gas500 / np.interp(r500, r, shells)

    weight = density * halo.circular_km_s**2 * enclosed / r**2
    total = -cumulative_trapezoid(weight[::-1], r[::-1], initial=0)[::-1] + weight[-1] * r[-1] / 4
    non_thermal = np.minimum(physics.non_thermal * rng.lognormal(0, 0.35) * x**0.5, 0.6)
    out_of_balance = rng.lognormal(0, 0.04)

    # The gas fades out gradually, at a radius that does not give R200c away.
    fading = 0.85 * halo.edge * rng.lognormal(0, 0.2)
    taper = np.exp(-((r / fading) ** 3))
    keep = r < 1.75 * fading
    eccentricity = np.clip(rng.normal(physics.gas_eccentricity, 0.09), 0.2, 0.95)
    b_over_a, c_over_a = np.sqrt(1 - eccentricity**2 * (1 - np.array(halo.ratios) ** 2))
    frame = sampling.misaligned(rng, halo.frame, physics.gas_misalignment_deg)
    lengths, axes = np.linalg.eigh(halo.outer)
    outer = axes * lengths**0.55 @ axes.T
    return Atmosphere(
        halo=halo,
        centre_mpc=halo.centre_mpc + rng.normal(0, 0.015 * halo.radius_mpc, 3),
        stretch=sampling.stretch(frame, b_over_a, c_over_a),
        outer_stretch=outer @ sampling.distortion(rng, 0.07),
        radii=r[keep],
        density_msun_mpc3=(density * taper)[keep],
        pressure=(total * (1 - non_thermal) * out_of_balance * taper)[keep],
    )


def hot_cells(rng: Generator, halos: Sequence[Halo], physics: Physics) -> Cells:
    """Each halo brings its own mass. Densities and pressures add where halos overlap."""
    atmospheres = [draw_atmosphere(rng, halo, physics) for halo in halos]
    cells = join([_sample(rng, a, 11_000 if a is atmospheres[0] else 3000) for a in atmospheres])
    position, size = cells["position"], halos[0].radius_mpc
    density, pressure = np.sum([atmosphere.at(position) for atmosphere in atmospheres], axis=0)

    # Sloshing and turbulence: lognormal ripples that grow outwards.
    r = np.linalg.norm(position, axis=1) / size
    amplitude = rng.lognormal(0, 0.3) * (0.1 + 0.12 * np.minimum(r, 2))
    ripple, sound = (amplitude * _random_field(rng, position / size) for _ in range(2))
    squeeze = np.exp(ripple - amplitude**2 / 2)
    cells["mass"] *= squeeze
    cells["density"] = density * squeeze
    cells["energy"] = 1.5 * pressure * np.exp(0.4 * ripple + 0.6 * sound) / cells["density"]
    metals = rng.lognormal(0, 0.15) * (0.2 + 0.4 / (1 + r / 0.15)) * rng.lognormal(0, 0.3, len(r))
    return cells | {
        "metals": _SOLAR_METALS * metals,
        "electrons": np.full(len(r), IONISED_ELECTRON_ABUNDANCE),
        "star_formation": np.zeros(len(r)),
    }


def cold_cells(
    rng: Generator, position: np.ndarray, velocity: np.ndarray, group: np.ndarray
) -> Cells:
    """Dense cells in galaxies: cold, star-forming with a high effective temperature, or heated.

    Any of them would outshine the cluster in X-rays, if the cuts let it through.
    """
    count = len(position)
    kind = rng.choice(3, count, p=[0.45, 0.45, 0.1])
    return {
        "position": position + rng.normal(0, 0.003, (count, 3)),
        "velocity": velocity,
        "group": group,
        "mass": 3e8 * rng.lognormal(0, 0.5, count),
        "density": np.array([2e15, 5e15, 3e16])[kind] * rng.lognormal(0, 0.2, count),
        "energy": np.array([150, 2e4, 2e5])[kind] * rng.lognormal(0, 0.3, count),
        "metals": _SOLAR_METALS * rng.lognormal(0, 0.3, count),
        "electrons": np.array([0.1, 0.3, IONISED_ELECTRON_ABUNDANCE])[kind],
        "star_formation": (kind == 1) * rng.lognormal(-2, 1, count),
    }


def diffuse_cells(rng: Generator, universe: Universe) -> Cells:
    """Warm gas outside every group, at about half the mean density."""
    volume = 40.0
    count = int(universe.box_mpc**3 / volume)
    mean = BARYON_FRACTION * universe.omega_matter * universe.critical_density_msun_mpc3
    density = 0.5 * mean * rng.lognormal(-0.25, 0.7, count)
    return {
        "position": rng.uniform(0, universe.box_mpc, (count, 3)),
        "velocity": rng.normal(0, 300, (count, 3)),
        "group": np.full(count, -1),
        "mass": density * volume,
        "density": density,
        "energy": 5e3 * rng.lognormal(0, 1.2, count),
        "metals": np.full(count, 0.05 * _SOLAR_METALS),
        "electrons": np.full(count, IONISED_ELECTRON_ABUNDANCE),
        "star_formation": np.zeros(count),
    }


def join(tables: Sequence[Cells]) -> Cells:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def _sample(rng: Generator, atmosphere: Atmosphere, cells_at_1e14: int) -> Cells:
    """Cells crowd towards the centre, and their masses make up for it."""
    halo, edge, power = atmosphere.halo, 0.999 * atmosphere.radii[-1], 1.25
    count = int(cells_at_1e14 * (halo.mass_msun / 1e14) ** 0.4)
    quantiles, outward = sampling.even_points(rng, count)
    r = edge * quantiles ** (1 / power)
    volume = 4 * np.pi * (halo.radius_mpc * r) ** 3 / (count * power * quantiles)
    position = atmosphere.centre_mpc + halo.radius_mpc * r[:, None] * (
        outward @ atmosphere.outer_stretch
    )
    return {
        "position": position,
        "velocity": halo.velocity_km_s + rng.normal(0, 0.2 * halo.circular_km_s, (count, 3)),
        "group": np.where(r < halo.fof_edge, halo.group, -1),
        "mass": volume * atmosphere.at(position)[0],
    }


def _random_field(rng: Generator, position: np.ndarray, waves: int = 24) -> np.ndarray:
    """Unit variance, on wavelengths from 0.2 to 1.5, with more power on large scales."""
    k = 2 * np.pi / np.exp(rng.uniform(np.log(0.2), np.log(1.5), waves))
    amplitude = k ** (-1 / 3) * np.sqrt(2 / np.sum(k ** (-2 / 3)))
    phase = position @ (sampling.directions(rng, waves).T * k) + rng.uniform(0, 2 * np.pi, waves)
    return np.cos(phase.astype(np.float32)) @ amplitude
