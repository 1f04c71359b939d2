"""A trained model on disk: `bundle.json` and `weights.safetensors`. Loading one runs no code."""

from collections.abc import Mapping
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


def read_bundle(folder: PathLike) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        return read_json(Path(folder) / DESCRIPTION), load_file(Path(folder) / WEIGHTS)
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"{folder} is no complete model bundle: {error}") from error
