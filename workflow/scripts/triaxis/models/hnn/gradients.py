"""How the hybrid network's answers depend on each pixel."""

from collections.abc import Sequence

import numpy as np
import torch

from triaxis.datasets.observation import Observation
from triaxis.models.hnn.network import TARGETS, HybridNetwork


def gradients(network: HybridNetwork, observations: Sequence[Observation]) -> dict[str, np.ndarray]:
    """With respect to the images of eq. 9. For the orientation, of the winning class's logit."""
    images, graphs = network.prepare(observations)
    assert images is not None, "only a model with images has saliency maps"
    values, logits = network(images.requires_grad_(), graphs)
    outputs = dict(zip(TARGETS, values.T, strict=True)) | {"orientation": logits.amax(dim=1)}
    used = images.detach().any(dim=(2, 3), keepdim=True)
    return {
        name: (torch.autograd.grad(output.sum(), images, retain_graph=True)[0] * used).cpu().numpy()
        for name, output in outputs.items()
    }
