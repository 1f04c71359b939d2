"""Triaxis: the 3D shape, orientation and mass profile of galaxy clusters from 2D observables."""

__version__ = "0.1.0"
