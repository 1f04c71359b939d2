"""What every script does first: take Snakemake's job, and set up its log."""

import gc
import logging
import sys
from pathlib import Path
from types import TracebackType
from typing import Any

# Snakemake puts this folder last, so an installed Triaxis of another version would win.
sys.path.insert(0, str(Path(__file__).parent))

from triaxis.errors import InputError

gc.disable()  # until `start`: searching libraries for garbage as they load slows every job


def start() -> Any:
    """The `snakemake` object. Messages go to the rule's log and to the terminal."""
    gc.freeze()
    gc.enable()
    job = sys.modules["__main__"].snakemake
    handlers: list[logging.Handler] = [
        logging.FileHandler(job.log[0], "w"),
        logging.StreamHandler(),
    ]
    label = " ".join([job.rule, *job.wildcards])
    logging.basicConfig(level=logging.INFO, format=f"[{label}] %(message)s", handlers=handlers)
    sys.excepthook = _report
    return job


def shard_of(job: Any) -> tuple[int, int]:
    """The job's index and the number of shards.

    Files left by a run with another number are removed, or `*.h5` would list clusters twice.
    """
    index, count = job.wildcards.shard.split("-of-")
    for output in map(Path, job.output):
        for old in output.parent.glob(f"???-of-???{output.suffix}"):
            if not old.stem.endswith(count):
                old.unlink(missing_ok=True)
    return int(index), int(count)


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    bug = not isinstance(error, InputError)
    logging.error("Error: %s", error, exc_info=(kind, error, trace) if bug else None)
