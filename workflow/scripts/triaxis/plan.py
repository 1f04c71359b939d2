"""What a config asks for: which files to read, in how many jobs, and which models to train."""

import math
from dataclasses import dataclass
from pathlib import Path

from triaxis.config import Config
from triaxis.datasets.settings import IMAGE_INPUTS
from triaxis.errors import InputError
from triaxis.models.runs import Run
from triaxis.simulations.files import Files, locate
from triaxis.simulations.settings import Source

_BYTES_PER_SHARD = 4e9
_MAX_AUTOMATIC_SHARDS = 64


@dataclass(frozen=True)
class Planned:
    source: Source  # with its path and snapshot filled in
    files: Files | None  # None for a mock, which is yet to be written
    size_bytes: float
    shards: list[str]

    @property
    def has_snapshot(self) -> bool:
        return self.files is None or bool(self.files.snapshot)


class Plan:
    def __init__(self, config: Config, results: Path) -> None:
        self.config = config
        self.simulations = {s.name: self._plan(s, results) for s in config.simulations}
        self.with_snapshot = [name for name, s in self.simulations.items() if s.has_snapshot]
        # Models can only use what every simulation has.
        self.has_images = len(self.with_snapshot) == len(self.simulations)
        absent = () if self.has_images else (*IMAGE_INPUTS, "phi")
        self.inputs = tuple(name for name in config.training.inputs if name not in absent)
        if not self.inputs:
            raise InputError("training.inputs needs particles, and a simulation has no snapshot.")
        if not self.has_images and config.shapes.label != "subhalos":
            raise InputError(
                f"shapes.label: {config.shapes.label} needs particles, and a simulation has a group "
                "catalogue but no snapshot."
            )
        groups = [self.scored, self.ablations, self.transfers]
        self.runs = {run.name: run for group in groups for run in group}

    @property
    def main(self) -> list[Run]:
        return [self._run(model) for model in self.config.training.models]

    @property
    def scored(self) -> list[Run]:
        extra = [self._run("hnn", "all_views", all_views=True)]
        return self.main + self.repeats + extra * self.config.training.hnn_on_all_views

    @property
    def repeats(self) -> list[Run]:
        seeds = range(1, self.config.training.seeds)
        return [self._run(run.model, f"seed{k}", seed=k) for run in self.main for k in seeds]

    @property
    def ablations(self) -> list[Run]:
        """Each model in full, then without each list of inputs that leaves a new, non-empty set."""
        settings, runs = self.config.ablations, []
        names = settings.without if settings.run is None else settings.run
        for model in (m for m in settings.models if m in self.config.training.models):
            distinct = {self.inputs: self._run(model)}
            for name in names:
                kept = tuple(i for i in self.inputs if i not in (settings.without[name] or ()))
                if kept:
                    distinct.setdefault(kept, self._run(model, f"ablation.{name}", inputs=kept))
            runs += distinct.values()
        return runs

    @property
    def transfers(self) -> list[Run]:
        """With several simulations, each model trained on each of them alone."""
        if len(self.simulations) < 2 or not self.config.training.transfer:
            return []
        return [
            self._run(run.model, f"on.{name}", simulations=(name,))
            for run in self.main
            for name in self.simulations
        ]

    def _run(self, model: str, variant: str = "", **changes: object) -> Run:
        usual = {"inputs": self.inputs, "simulations": self.config.training.simulations}
        name = f"{model}.{variant}" if variant else model
        return Run.model_validate({"name": name, "model": model} | usual | changes)

    def _plan(self, source: Source, results: Path) -> Planned:
        if source.mock:
            files, size = None, 2.3e6 * source.mock.clusters
            resolved = {"path": str(results / "mock" / source.name), "mock": None}
        else:
            folder = Path(str(source.path)).expanduser().resolve()
            files = locate(folder, source.snapshot)
            if results.resolve().is_relative_to(folder):
                raise InputError(
                    f"The results would be written inside the simulation's folder, {folder}. "
                    "Run from another folder, or pass -d."
                )
            size = sum(path.stat().st_size for path in files.snapshot or files.catalog)
            resolved = {"path": str(folder)}
        automatic = min(max(math.ceil(size / _BYTES_PER_SHARD), 2), _MAX_AUTOMATIC_SHARDS)
        count = self.config.jobs.shards or automatic
        shards = [f"{k:03d}-of-{count:03d}" for k in range(count)]
        return Planned(source.model_copy(update=resolved), files, size, shards)
