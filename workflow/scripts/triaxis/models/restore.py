"""A network from its bundle."""

from typing import Any, TypeVar

import torch
from torch import nn

from triaxis.errors import InputError
from triaxis.models.bundle import read_description, read_weights
from triaxis.storage import PathLike

Network = TypeVar("Network", bound=nn.Module)


def restore(kind: type[Network], folder: PathLike) -> tuple[Network, dict[str, Any]]:
    """The network, ready to predict, and the bundle's description."""
    description, weights = read_description(folder), read_weights(folder)
    network = kind(**description["network"])
    try:
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    except RuntimeError as error:
        raise InputError(f"The two files in {folder} are not of one model: {error}") from error
    return network.eval(), description
