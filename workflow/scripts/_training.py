"""What the training scripts share."""

import hashlib
from pathlib import Path
from typing import Any

from triaxis.datasets.dataset import Dataset
from triaxis.datasets.folds import Split
from triaxis.models.loop import Checkpoint
from triaxis.models.runs import Run


def prepare(job: Any) -> tuple[Dataset, Split, Run, Path, Checkpoint]:
    """The checkpoint is no output of the rule, or Snakemake would delete it after a kill."""
    dataset, run = Dataset(job.input, **job.params.loading), Run(**job.params.run)
    folder = Path(job.output.bundle).parent
    state = [dict(job.params), [(path, Path(path).stat().st_mtime_ns) for path in job.input]]
    checkpoint = Checkpoint(
        folder / "checkpoint.pt", hashlib.sha256(repr(state).encode()).hexdigest()
    )
    return dataset, dataset.split(int(job.wildcards.fold), run.simulations), run, folder, checkpoint
