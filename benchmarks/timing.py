"""Wall time and peak memory of a command."""

import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import yaml

HERE = Path(__file__).parent
TRIAXIS = Path(sys.executable).with_name("triaxis")

# A child's peak starts from its parent's size, so a small parent stands between.
_LAUNCHER = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(code)
"""


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # of its largest process
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def timed(*command: object, folder: Path = HERE) -> Cost:
    began, words = time.perf_counter(), [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stdout[-2000:] + done.stderr[-4000:])
    output, _, peak = done.stdout.rstrip().rpartition("\n")
    return Cost(time.perf_counter() - began, int(peak) * 1024 / 1e9, output)


def call(module: str, function: str, *arguments: object) -> Cost:
    """In a process of its own. The arguments arrive as text."""
    code = f"import sys, {module}; {module}.{function}(*sys.argv[1:])"
    return timed(sys.executable, "-c", code, *arguments)


def workflow(folder: Path, config: dict[str, Any], *words: str) -> Cost:
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return timed(TRIAXIS, "run", *words, "--cores", 1, folder=folder)
