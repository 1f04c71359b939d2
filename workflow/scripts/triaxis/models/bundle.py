"""A trained model on disk: `bundle.json` and `weights.safetensors`. Loading one runs no code."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from triaxis.errors import InputError
from triaxis.storage import PathLike, atomic, read_json, write_json

DESCRIPTION, WEIGHTS = "bundle.json", "weights.safetensors"


def write_bundle(
    folder: PathLike, description: Mapping[str, Any], weights: Mapping[str, np.ndarray]
) -> None:
    with atomic(Path(folder) / WEIGHTS) as scratch:
        scratch.write_bytes(save({name: array.copy(order="C") for name, array in weights.items()}))
    write_json(Path(folder) / DESCRIPTION, description)


def read_description(folder: PathLike) -> dict[str, Any]:
    with _whole(folder):
        return read_json(Path(folder) / DESCRIPTION)


def read_weights(folder: PathLike) -> dict[str, np.ndarray]:
    with _whole(folder):
        return load_file(Path(folder) / WEIGHTS)


@contextmanager
def _whole(folder: PathLike) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"{folder} is no complete model bundle: {error}") from error
