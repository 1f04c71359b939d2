"""A periodic box of clusters, with their surroundings and a field between them."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from triaxis.geometry.overdensity import overdensity_masses
from triaxis.mock import galaxies, gas, halos
from triaxis.mock.gas import Cells, join
from triaxis.mock.physics import (
    DARK_MATTER_PARTICLE_MSUN,
    MIN_CLUSTER_MSUN,
    PHYSICS,
    Physics,
    universe_for,
)
from triaxis.progress import progress
from triaxis.simulations.settings import Mock
from triaxis.simulations.universe import Universe

_MIN_SEPARATION_MPC = 16.0


@dataclass
class Box:
    """Tables in physical units. `group` is a row of `groups`, or -1 for none."""

    universe: Universe
    tables: dict[str, Cells]  # groups, subhalos, gas, dark_matter, stars


def generate(settings: Mock) -> Box:
    universe, physics = universe_for(settings.clusters), PHYSICS[settings.physics]
    rng = np.random.default_rng(settings.seed)
    parts: dict[str, list[Cells]] = {}
    counts = {"group": 0, "subhalo": 0}

    def add(tables: dict[str, Cells], centre: np.ndarray) -> None:
        for name, table in tables.items():
            table["position"] = universe.wrap(table["position"] + centre)
            for key in counts.keys() & table.keys():
                table[key] = np.where(table[key] < 0, -1, table[key] + counts[key])
            small = {k: v.astype(np.int32 if k in counts else np.float32) for k, v in table.items()}
            parts.setdefault(name, []).append(small)
        counts["group"] += len(tables["groups"]["position"])
        counts["subhalo"] += len(tables["subhalos"]["position"])

    for centre in progress(_centres(rng, settings.clusters, universe), "mock clusters"):
        host, tables = _cluster(rng, physics, universe)
        add(tables, centre)
        add(_isolated(rng, galaxies.surroundings(rng, host)), centre)
    field = _isolated(rng, galaxies.field(rng, universe))
    add(field | {"gas": gas.diffuse_cells(rng, universe)}, np.zeros(3))
    return Box(universe, {name: join(parts.pop(name)) for name in list(parts)})


def _centres(rng: Generator, count: int, universe: Universe) -> np.ndarray:
    """The first lies at a corner of the box, so that even the toy crosses every edge."""
    centres = np.array([[0.3, universe.box_mpc - 0.2, 0.1]])
    while len(centres) < count:
        trial = rng.uniform(0, universe.box_mpc, 3)
        distance = np.linalg.norm(universe.nearest_image(centres - trial), axis=1)
        if distance.min() > _MIN_SEPARATION_MPC:
            centres = np.vstack([centres, trial])
    return centres


def _cluster(
    rng: Generator, physics: Physics, universe: Universe
) -> tuple[halos.Halo, dict[str, Cells]]:
    """Draw until the mass measured from the particles, clumps included, passes the cut."""
    while True:
        system = halos.draw_system(rng, halos.draw_mass(rng), physics, universe)
        subhalos = join([galaxies.draw_subhalos(rng, halo, physics) for halo in system])
        rich = (subhalos["stellar_mass"] > 1e10) & (rng.random(len(subhalos["mass"])) < 0.5)
        sites = (
            np.repeat(subhalos[key][rich], 4, axis=0) for key in ("position", "velocity", "group")
        )
        particles = {
            "gas": join([gas.hot_cells(rng, system, physics), gas.cold_cells(rng, *sites)]),
            "dark_matter": join([halos.dark_matter(rng, halo) for halo in system]),
            "stars": galaxies.star_particles(rng, subhalos),
        }
        radius = np.concatenate([np.linalg.norm(p["position"], axis=1) for p in particles.values()])
        dark = np.full(len(particles["dark_matter"]["group"]), DARK_MATTER_PARTICLE_MSUN)
        mass = np.concatenate([particles["gas"]["mass"], dark, particles["stars"]["mass"]])
        m200c, m500c = overdensity_masses(radius, mass, universe, np.array([200, 500]))
        if m200c > 1.001 * MIN_CLUSTER_MSUN:
            break
    neighbours = [halo for halo in system if halo.group]
    groups = {
        "position": np.array([halo.centre_mpc for halo in [system[0], *neighbours]]),
        "velocity": np.array([halo.velocity_km_s for halo in [system[0], *neighbours]]),
        "m200c": np.array([m200c, *(halo.mass_msun for halo in neighbours)]),
        "m500c": np.array([m500c, *(0.72 * halo.mass_msun for halo in neighbours)]),
    }
    return system[0], {"groups": groups, "subhalos": subhalos, **particles}


def _isolated(rng: Generator, subhalos: Cells) -> dict[str, Cells]:
    """Field galaxies have stars, and no other particles."""
    groups = {name: subhalos[name] for name in ("position", "velocity")}
    groups |= {"m200c": subhalos["mass"], "m500c": 0.75 * subhalos["mass"]}
    return {"groups": groups, "subhalos": subhalos, "stars": galaxies.star_particles(rng, subhalos)}
