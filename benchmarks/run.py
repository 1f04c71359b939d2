"""`make bench`, or `python benchmarks/run.py NAME...`: each stage beside its peer, on one core."""

import argparse
import os
import platform
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

NAMES = ["projection", "files_to_images", "cutout_pass", "hnn_step", "learning", "interfaces"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
    print(platform.platform(), flush=True)
    for name in names:
        module = import_module(name)
        print(f"\n{module.__doc__}")
        with TemporaryDirectory() as scratch:
            for line in module.measure(Path(scratch)):
                print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
