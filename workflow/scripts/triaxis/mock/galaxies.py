"""Subhalos, the galaxies in a few of them, and their star particles."""

import numpy as np
from numpy.random import Generator

from triaxis.mock import sampling
from triaxis.mock.gas import Cells, join
from triaxis.mock.halos import Halo
from triaxis.mock.physics import Physics
from triaxis.simulations.universe import Universe
from triaxis.units import SUN_MAGNITUDE

MIN_STELLAR_MSUN = 1.5e9

_DARK_PER_GALAXY = 14
_FIELD_GALAXIES_MPC3 = 0.008
_RESOLVED_MSUN, _RESOLVED_PARTICLES = 7e10, 330
# Median colours of TNG100's cluster galaxies against V, for U, B, V, K, g, r, i, z.
_COLOURS = np.array([1.21, 0.84, 0.0, -2.84, 0.39, -0.33, -0.67, -0.91])


def draw_subhalos(rng: Generator, halo: Halo, physics: Physics) -> Cells:
    """The central, then satellites with galaxies, then the many that are dark or too faint."""
    richness = physics.richness * (halo.mass_msun / 1e14) ** 0.95 * min(halo.fof_edge / 1.38, 1.1)
    bright = rng.poisson(richness * rng.lognormal(0, 0.16))
    dark = rng.poisson(_DARK_PER_GALAXY * richness * rng.lognormal(0, 0.1))
    edges = halo.fof_edge * rng.lognormal(0, 0.07, bright + dark)
    concentration = np.sqrt(halo.concentration / 5)
    radii = edges * np.concatenate(
        [
            sampling.nfw_radii(rng.random(count), c * concentration * halo.fof_edge, 1.0)
            for count, c in ((bright, 2.6), (dark, 0.8))
        ]
    )
    outward = sampling.directions(rng, len(radii))
    motion = halo.velocities(rng, radii, outward) - halo.velocity_km_s
    faint = (rng.random(dark) < 0.1) * 10 ** rng.uniform(7.5, np.log10(MIN_STELLAR_MSUN), dark)
    stars = np.concatenate([stellar_masses(rng, bright), faint])
    # Subhalos trace the matter imperfectly, and galaxies the subhalos.
    offset = (halo.place(radii, outward) - halo.centre_mpc) @ sampling.distortion(rng, 0.08)
    offset[:bright] = offset[:bright] @ sampling.distortion(rng, 0.05)
    central = min(8e11 * (halo.mass_msun / 1e14) ** 0.65, 0.02 * halo.mass_msun)
    bound = halo.mass_msun * min(0.9, 0.55 * halo.edge)
    total = 12 * stars * rng.lognormal(0, 0.7, len(stars)) + 4e9 * rng.pareto(1.3, len(stars)) + 3e9
    # Centrals point along their halo, and satellites weakly towards its centre.
    axis = outward + rng.normal(0, 1.2, outward.shape)
    central_velocity = rng.normal(0, 0.12, 3) @ halo.dispersion_km_s
    return {
        "position": halo.centre_mpc + np.vstack([np.zeros(3), offset]),
        "velocity": halo.velocity_km_s
        + np.vstack([central_velocity, physics.velocity_bias * motion]),
        "stellar_mass": np.append(central * rng.lognormal(0, 0.35), stars),
        "mass": np.append(bound, np.minimum(total, 0.02 * halo.mass_msun)),
        "axis": np.vstack([sampling.misaligned(rng, halo.frame, 22)[:, 0], axis]),
        "group": np.full(len(radii) + 1, halo.group),
    }


def surroundings(rng: Generator, host: Halo) -> Cells:
    """Galaxies that cluster about the host as r^-1.8, along its filament, and fall towards it."""
    near, far = 2.2 * host.radius_mpc, 25.0
    count = rng.poisson(35 * (host.mass_msun / 1e14) ** 0.4)
    r = rng.uniform(near**1.2, far**1.2, count) ** (1 / 1.2)
    outward = sampling.directions(rng, count) @ host.outer @ host.outer
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    infall = 0.9 * host.circular_km_s * (r / host.radius_mpc)[:, None] ** -0.42 * outward
    return _small_groups(rng, r[:, None] * outward, host.velocity_km_s - infall)


def field(rng: Generator, universe: Universe) -> Cells:
    count = int(_FIELD_GALAXIES_MPC3 * universe.box_mpc**3 / 2)
    centres = rng.uniform(0, universe.box_mpc, (count, 3))
    return _small_groups(rng, centres, rng.normal(0, 250, (count, 3)))


def _small_groups(rng: Generator, centres: np.ndarray, velocities: np.ndarray) -> Cells:
    """Loose associations, of two galaxies on average. Each galaxy is its own FoF group."""
    parent = np.repeat(np.arange(len(centres)), rng.geometric(0.5, len(centres)))
    velocities = velocities + rng.normal(0, 150, velocities.shape)
    count, stars = len(parent), stellar_masses(rng, len(parent))
    return {
        "position": centres[parent] + rng.normal(0, 0.35, (count, 3)),
        "velocity": velocities[parent] + rng.normal(0, 120, (count, 3)),
        "stellar_mass": stars,
        "mass": np.minimum(45 * stars * rng.lognormal(0, 0.4, count), 4e12),
        "axis": sampling.directions(rng, count),
        "group": np.arange(count),
    }


def stellar_masses(rng: Generator, count: int) -> np.ndarray:
    """A Schechter function above the papers' limit."""
    grid = np.geomspace(MIN_STELLAR_MSUN * 1.001, 8e11, 200)
    cumulative = np.cumsum(grid**-0.2 * np.exp(-grid / 1.1e11))
    return np.interp(rng.uniform(cumulative[0], cumulative[-1], count), cumulative, grid)


def magnitudes(rng: Generator, stellar_mass: np.ndarray) -> np.ndarray:
    """Eight bands. As in IllustrisTNG, a subhalo without stars gets a huge placeholder."""
    count, lit = len(stellar_mass), stellar_mass > 0
    blue = rng.exponential(0.15, count)
    mass_to_light = 3.3 * np.exp(-2.2 * blue) * rng.lognormal(0, 0.15, count)
    v = SUN_MAGNITUDE["v"] - 2.5 * np.log10(np.maximum(stellar_mass, 1) / mass_to_light)
    return np.where(lit[:, None], v[:, None] + _COLOURS * np.exp(0.1 - blue)[:, None], 1e37)


def star_particles(rng: Generator, subhalos: Cells) -> Cells:
    """Only massive galaxies get enough particles for a shape. They also get wind particles."""
    stellar_mass = subhalos["stellar_mass"]
    resolved = stellar_mass > _RESOLVED_MSUN
    counts = np.where(resolved, _RESOLVED_PARTICLES, stellar_mass > 0)
    owner = np.repeat(np.arange(len(counts)), counts)
    axis = subhalos["axis"] / np.linalg.norm(subhalos["axis"], axis=1, keepdims=True)
    offset = rng.normal(size=(len(owner), 3))
    lengthening = rng.uniform(0.2, 0.9, len(counts))[owner]
    offset += (lengthening * np.einsum("ij,ij->i", offset, axis[owner]))[:, None] * axis[owner]
    size = 0.004 * (stellar_mass[owner] / 1e11) ** 0.7
    stars = {
        "subhalo": owner,
        "position": subhalos["position"][owner] + size[:, None] * offset,
        "mass": stellar_mass[owner] / counts[owner],
        "formation_time": rng.uniform(0.1, 1, len(owner)),
    }
    owner = np.repeat(np.flatnonzero(resolved), 6)
    wind = {
        "subhalo": owner,
        "position": subhalos["position"][owner] + rng.normal(0, 0.08, (len(owner), 3)),
        "mass": np.full(len(owner), 3e8),
        "formation_time": np.full(len(owner), -0.01),
    }
    both = join([stars, wind])
    return both | {name: subhalos[name][both["subhalo"]] for name in ("velocity", "group")}
