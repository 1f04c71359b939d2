"""What sets one trained model apart from another of its kind."""

from triaxis.datasets.settings import INPUTS, InputName
from triaxis.instruments.settings import Observing
from triaxis.settings import Section


class Run(Section):
    name: str  # its folder under models/
    model: str
    seed: int = 0
    all_views: bool = False  # whatever the model's own settings say
    scaled_field: bool = False  # by the true R200c, which gives the answer away
    inputs: tuple[InputName, ...] = INPUTS
    observing: Observing = Observing()
    simulations: tuple[str, ...] | None = None  # those that it trains on; None for all
