"""Triaxis: the 3D shape, orientation and mass profile of galaxy clusters from 2D observables."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """`predict` and `predict_many` need torch, so they are imported on first use."""
    if name in ("predict", "predict_many"):
        return getattr(import_module("triaxis.observations.prediction"), name)
    raise AttributeError(f"module 'triaxis' has no attribute {name!r}")
