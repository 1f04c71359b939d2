"""What has no peer: the commands, and each stage at ten times the toy's clusters or views."""

import shlex
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import yaml

from timing import HERE, TRIAXIS, timed, workflow

_STAGES = {
    "mock and catalogue": ["catalog"],
    "cutouts": ["cutouts"],
    "shapes": ["shapes"],
    "images": ["images"],
    "graphs": ["graphs"],
    "true profiles": ["results/toy/profiles.parquet"],
    "tensor, one fold": ["train"],
    "saliency": ["saliency"],
    "the rest of the report": ["all"],
}


def measure(scratch: Path) -> Iterator[str]:
    toy = yaml.safe_load((HERE.parent / "configs/toy.yaml").read_text())
    toy |= {"folds": {"count": 3, "run": [0]}, "training": {"models": ["tensor"], "seeds": 1}}
    sizes = {
        "toy": toy,
        "10 x clusters": toy | {"simulations": [{"name": "toy", "mock": {"clusters": 600}}]},
        "10 x views": toy | {"views": {"count": 60}},
    }
    for stage, targets in _STAGES.items():
        costs = (f"{n} {workflow(scratch / n, config, *targets)}" for n, config in sizes.items())
        yield f"{stage}: {'; '.join(costs)}"
    yield f"triaxis --help: {timed(TRIAXIS, '--help')}"
    cost = timed(TRIAXIS, "inspect", scratch / "10 x clusters/results/mock/toy")
    yield f"triaxis inspect, 600 clusters: {cost}"
    for name, size in (("groups_264/fof_subhalo_tab", 10**8), ("snapdir_264/snapshot", 2 * 10**10)):
        (scratch / "mtng" / name).parent.mkdir(parents=True)
        for k in range(640):
            with (scratch / "mtng" / f"{name}_264.{k}.hdf5").open("w") as file:
                file.truncate(size)
    dry = workflow(
        scratch / "dry", {"simulations": [{"name": "mtng", "path": str(scratch / "mtng")}]}, "-n"
    )
    yield f"a dry run at MTNG's size: {dry}, {dry.output.rpartition('total')[2].split()[0]} jobs"
    yield from _predict(scratch / "full", toy)


def _predict(folder: Path, toy: dict) -> Iterator[str]:
    """With ten folds of the default network, at the default image size."""
    workflow(
        folder,
        toy | {"images": {}, "folds": {}, "views": {"count": 2}, "tensor": {"epochs": 1}},
        "train",
    )
    group_id = pd.read_parquet(folder / "results/toy/clusters.parquet").group_id[30]
    words = shlex.split(
        timed(TRIAXIS, "export", "toy", group_id, "--output", "one", folder=folder).output
    )[1:]
    yield f"predict, four images and galaxies: {timed(TRIAXIS, *words, folder=folder)}"
    cost = timed(TRIAXIS, *words[: words.index("--members") + 2], folder=folder)
    yield f"predict, galaxies alone: {cost}"
    row = {flag[2:]: value for flag, value in zip(words[3::2], words[4::2], strict=True)}
    rows = []
    for k in range(1000):  # a path of its own for each, so that nothing is read only once
        (folder / f"c{k}").symlink_to("one")
        rows.append({name: value.replace("one/", f"c{k}/") for name, value in row.items()})
    pd.DataFrame(rows).to_csv(folder / "many.csv", index=False)
    cost = timed(TRIAXIS, *words[:3], "--clusters", "many.csv", folder=folder)
    yield f"predict, 1000 such clusters: {cost}"
