"""Opening a simulation in whichever format its files have."""

from pathlib import Path

from triaxis.simulations.base import Simulation
from triaxis.simulations.files import locate
from triaxis.simulations.hdf5 import Names
from triaxis.simulations.settings import Source
from triaxis.simulations.subfind import SubfindSimulation
from triaxis.simulations.zooms import ZoomSimulation


def open_simulation(source: Source) -> Simulation:
    assert source.path is not None, "a mock has a path once it is written"
    files = locate(Path(source.path).expanduser().resolve(), source.snapshot)
    kind = SubfindSimulation if files.format == "subfind" else ZoomSimulation
    return kind(files, Names(source.fields))
