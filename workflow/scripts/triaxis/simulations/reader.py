"""Opening a simulation in whichever format its files have."""

from triaxis.simulations.base import Simulation
from triaxis.simulations.files import locate
from triaxis.simulations.hdf5 import Names
from triaxis.simulations.settings import Source
from triaxis.simulations.subfind import SubfindSimulation


def open_simulation(source: Source) -> Simulation:
    assert source.path is not None, "a mock has a path once it is written"
    return SubfindSimulation(locate(source.path, source.snapshot), Names(source.fields))
