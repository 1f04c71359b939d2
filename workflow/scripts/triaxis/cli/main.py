"""The arguments of `triaxis`."""

import argparse
import gc
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from triaxis import __version__
from triaxis.errors import InputError
from triaxis.observations.request import PATHS, Request, flag


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words[:1] == ["run"]:  # the rest is Snakemake's
        options = argparse.Namespace(command="run", words=words[1:])
    else:
        # argparse would take a southern declination, -05:12:30, for an option.
        options = _parser().parse_args([f" {w}" if re.match(r"-\d+[:d°]", w) else w for w in words])
    gc.set_threshold(500_000)  # or it searches the libraries for garbage again and again
    command = import_module(f"triaxis.cli.{options.command}")
    try:
        return int(command.main(options))
    except (InputError, OSError) as error:
        print(f"triaxis {options.command}: {error}", file=sys.stderr)
        return 1
    finally:
        gc.freeze()  # nor need it search them on the way out


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "triaxis", description="3D shapes and masses of galaxy clusters from 2D observables."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)

    init = command("init", "write a commented config.yaml and a Slurm profile in this folder")
    init.add_argument("--toy", action="store_true", help="a config that runs the demo")
    command("run", "run the workflow here; targets and options go to Snakemake")

    inspect = command("inspect", "say what a simulation's folder holds, and what a run would need")
    inspect.add_argument("path")
    inspect.add_argument("--snapshot", type=int, help="default: the last")
    inspect.add_argument("--min-mass-msun", type=float, default=1e14, help="default: 1e14")

    predict = command("predict", "measure an observed cluster with a trained model")
    predict.add_argument(
        "--model",
        required=True,
        metavar="BUNDLE",
        help="such as results/models/tensor, or one fold of it",
    )
    predict.add_argument(
        "--clusters",
        type=Path,
        metavar="TABLE",
        help="many clusters, with the options below as columns",
    )
    predict.add_argument(
        "--output",
        type=Path,
        default=Path("predictions"),
        metavar="FOLDER",
        help="default: predictions",
    )
    for name, field in Request.model_fields.items():
        predict.add_argument(
            flag(name), help=field.description, metavar="FILE" if name in PATHS else "VALUE"
        )

    export = command("export", "write a simulated cluster as FITS and CSV, to try `predict` on")
    export.add_argument("simulation", help="its name in the config")
    export.add_argument("group_id", type=int)
    export.add_argument("--view", type=int, default=0)
    export.add_argument("--results", type=Path, default=Path("results"), help="default: results")
    export.add_argument("--model", metavar="BUNDLE", help="apply this model's noise and selection")
    export.add_argument("--output", type=Path, required=True, metavar="FOLDER", help="a new folder")
    return parser
