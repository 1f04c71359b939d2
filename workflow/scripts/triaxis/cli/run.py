"""`triaxis run`: Snakemake on the installed workflow."""

import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import NoReturn

from triaxis.cli.workflow import ROOT


def main(options: Namespace) -> NoReturn:
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    # Snakemake starts its scripts with the first `python` on the path.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    os.execve(sys.executable, [*command, *options.words], os.environ | {"PATH": path})
