"""Progress on long steps."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterable[T]:
    """Show a bar once a step has taken a few seconds; in a log file, update it rarely."""
    interval = 0.5 if sys.stderr.isatty() else 30
    return tqdm(items, desc=what, total=total, delay=5, mininterval=interval, leave=False)
