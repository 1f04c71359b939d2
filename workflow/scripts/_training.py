"""What the training scripts share."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from triaxis.models.loop import Checkpoint


@contextmanager
def resumable(job: Any) -> Iterator[Checkpoint]:
    """The checkpoint is no output of the rule, or Snakemake would delete it after a kill."""
    state = [dict(job.params), [(path, Path(path).stat().st_mtime_ns) for path in job.input]]
    path = Path(job.output.bundle).with_name("checkpoint.pt")
    yield Checkpoint(path, hashlib.sha256(repr(state).encode()).hexdigest())
    path.unlink(missing_ok=True)
