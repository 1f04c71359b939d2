"""Triaxial halos: a cluster, the clumps that merge with it, and its neighbours."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from triaxis.mock import sampling
from triaxis.mock.physics import BARYON_FRACTION, DARK_MATTER_PARTICLE_MSUN, Physics
from triaxis.simulations.universe import Universe
from triaxis.units import GRAVITY_MPC_KM2_S2_MSUN


@dataclass(frozen=True)
class Halo:
    mass_msun: float
    radius_mpc: float  # R200c, were it alone
    concentration: float
    centre_mpc: np.ndarray  # relative to the cluster
    velocity_km_s: np.ndarray
    frame: np.ndarray  # the inner axes, as columns
    ratios: tuple[float, float]  # b/a and c/a, inner
    outer: np.ndarray  # the outskirts' stretch, which has its own ratios and axes
    dispersion_km_s: np.ndarray  # maps unit normal vectors to velocities
    edge: float  # where it is cut off, in units of its radius
    fof_edge: float
    group: int  # 0 for the cluster and its clumps; neighbours count from 1

    def place(self, radii: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """Positions on ellipsoids that twist from the inner shape to the outer."""
        inner = sampling.stretch(self.frame, *self.ratios)
        blend = (radii**2 / (radii**2 + 0.8))[:, None]
        stretched = (1 - blend) * (directions @ inner) + blend * (directions @ self.outer)
        return self.centre_mpc + self.radius_mpc * radii[:, None] * stretched

    def velocities(self, rng: Generator, radii: np.ndarray, outward: np.ndarray) -> np.ndarray:
        """Anisotropic random motion that falls with radius, and infall in the outskirts."""
        fall = 1.15 / (1 + 0.45 * radii[:, None])
        random = fall * (rng.normal(size=outward.shape) @ self.dispersion_km_s)
        infall = 0.3 * self.circular_km_s * np.clip(radii - 0.7, 0, 1)[:, None]
        return self.velocity_km_s + random - infall * outward

    @property
    def circular_km_s(self) -> float:
        return float(np.sqrt(GRAVITY_MPC_KM2_S2_MSUN * self.mass_msun / self.radius_mpc))


def draw_mass(rng: Generator) -> float:
    """N(>M) goes as M^-1.3 exp(-M / 5e14): one cluster in 120 is above 1e15 Msun, as in MTNG."""
    grid = np.geomspace(7e13, 3e15, 400)
    above = grid**-1.3 * np.exp(-grid / 5e14)
    return float(np.interp(-rng.random(), -above / above[0], grid))


def draw_system(rng: Generator, mass: float, physics: Physics, universe: Universe) -> list[Halo]:
    """The cluster first, then its clumps, then neighbouring groups."""
    host = _halo(rng, mass, physics, universe, np.zeros(3), rng.normal(0, 300, 3), 2.5, 0)
    halos = [host]
    # Matter arrives along filaments, which roughly follow the outskirts' long axis.
    filament = host.outer @ host.outer
    # Halos that formed late are less concentrated, and have more substructure.
    youth = (host.concentration / _mean_concentration(mass, physics)) ** -0.8
    for _ in range(rng.poisson(physics.clumps * youth)):
        share = _power_law(rng, 0.02, 0.8, 0.9)
        distance = 0.25 + (1.5 + 1.6 * np.cbrt(share)) * rng.random() ** 0.75
        outward = _along(rng, filament)
        receding = distance < 1.2 and rng.random() < 0.35
        speed = host.circular_km_s * rng.lognormal(0, 0.25) / (0.6 + 0.45 * distance)
        heading = outward * (1 if receding else -1) + rng.normal(0, 0.35, 3)
        centre = host.radius_mpc * distance * outward
        velocity = host.velocity_km_s + 0.8 * speed * heading
        tidal_edge = min(0.35 + 0.9 * distance, 2.0)
        halos.append(_halo(rng, share * mass, physics, universe, centre, velocity, tidal_edge, 0))
    for group in range(1, 1 + rng.poisson(2.5 * (mass / 1e14) ** 0.4)):
        outward = _along(rng, filament)
        centre = (2.8 * host.radius_mpc + 0.5 + rng.uniform(0, 4)) * outward
        velocity = host.velocity_km_s + rng.normal(0, 200, 3) - 0.6 * host.circular_km_s * outward
        neighbour = _power_law(rng, 4e12, 7e13, 0.9)
        halos.append(_halo(rng, neighbour, physics, universe, centre, velocity, 2.0, group))
    return halos


def dark_matter(rng: Generator, halo: Halo) -> dict[str, np.ndarray]:
    c = halo.concentration
    mass = halo.mass_msun * sampling.nfw_mass(c * halo.edge) / sampling.nfw_mass(c)
    count = int(mass * (1 - 0.8 * BARYON_FRACTION) / DARK_MATTER_PARTICLE_MSUN)
    quantiles, outward = sampling.even_points(rng, count)
    radii = sampling.nfw_radii(quantiles, c, halo.edge)
    return {
        "position": halo.place(radii, outward),
        "velocity": halo.velocities(rng, radii, outward),
        "group": np.where(radii < halo.fof_edge, halo.group, -1),
    }


def _halo(
    rng: Generator,
    mass: float,
    physics: Physics,
    universe: Universe,
    centre: np.ndarray,
    velocity: np.ndarray,
    edge: float,
    group: int,
) -> Halo:
    late = rng.normal()
    frame = sampling.any_frame(rng)
    s = physics.minor_ratio * (mass / 1e14) ** -0.05 + 0.1 * (0.92 * rng.normal() - 0.4 * late)
    ratios = _ratios(rng, s)
    outer_ratios = _ratios(rng, 0.68 + 0.35 * (s - 0.56) + rng.normal(0, 0.075))
    velocity_ratios = _ratios(rng, 0.70 + 0.45 * (s - 0.56) + rng.normal(0, 0.06))
    velocity_frame = sampling.misaligned(rng, frame, physics.velocity_misalignment_deg)
    sigma = 1082.9 * (universe.h * mass / 1e15) ** 0.3361 * rng.lognormal(0, 0.043)
    return Halo(
        mass_msun=mass,
        radius_mpc=float(universe.radius_mpc(np.array(mass), 200)),
        concentration=_mean_concentration(mass, physics) * 10 ** (-0.13 * late),
        centre_mpc=centre,
        velocity_km_s=velocity,
        frame=frame,
        ratios=ratios,
        outer=sampling.stretch(sampling.misaligned(rng, frame, 25), *outer_ratios),
        dispersion_km_s=sigma * sampling.stretch(velocity_frame, *velocity_ratios),
        edge=edge,
        fof_edge=min(edge, 1.38 * rng.lognormal(0, 0.07)),
        group=group,
    )


def _mean_concentration(mass: float, physics: Physics) -> float:
    return float(physics.concentration * (mass / 1e14) ** -0.09)


def _ratios(rng: Generator, c_over_a: float) -> tuple[float, float]:
    """Mostly prolate."""
    s = float(np.clip(c_over_a, 0.25, 0.95))
    return s + (1 - s) * rng.beta(2, 3.5), s


def _along(rng: Generator, stretch: np.ndarray) -> np.ndarray:
    direction = stretch @ rng.normal(size=3)
    return direction / np.linalg.norm(direction)


def _power_law(rng: Generator, low: float, high: float, slope: float) -> float:
    return float(rng.uniform(high**-slope, low**-slope) ** (-1 / slope))
