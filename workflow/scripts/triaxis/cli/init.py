"""`triaxis init`: a folder to run the workflow in."""

from argparse import Namespace
from pathlib import Path
from shutil import copyfile

from triaxis.cli.workflow import ROOT
from triaxis.errors import InputError


def main(options: Namespace) -> int:
    config, profile = Path("config.yaml"), Path("slurm/config.yaml")
    if config.exists():
        raise InputError(f"{config.resolve()} exists already. Move it away, or use another folder.")
    copyfile(ROOT / ("configs/toy.yaml" if options.toy else config), config)
    if not profile.exists():
        profile.parent.mkdir(exist_ok=True)
        copyfile(ROOT / profile, profile)
    first = "Run" if options.toy else "Add your simulation to it, then run"
    print(f"Wrote {config}. {first}: triaxis run --cores all")
    return 0
