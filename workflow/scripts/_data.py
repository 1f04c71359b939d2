"""What the scripts that load the data set share."""

from typing import Any

import _job  # noqa: F401 (it says where Triaxis is)
from triaxis.datasets.dataset import Dataset
from triaxis.models.runs import Run


def load(job: Any) -> tuple[Dataset, Run]:
    run = Run(**job.params.run)
    return Dataset(job.input, job.params.min_galaxies, run.observing), run
