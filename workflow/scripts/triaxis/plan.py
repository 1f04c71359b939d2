"""What a config asks for: which files to read, in how many jobs, and which models to train."""

import math
from dataclasses import dataclass
from pathlib import Path

from triaxis.config import Config
from triaxis.datasets.settings import GRAPH_INPUTS, IMAGE_INPUTS
from triaxis.errors import InputError
from triaxis.models.runs import Run
from triaxis.simulations.files import Files, locate
from triaxis.simulations.settings import Source

_BYTES_PER_SHARD = 4e9
_MAX_AUTOMATIC_SHARDS = 32  # every training job lists every shard, which slows a dry run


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
        absent = set() if self.has_images else {*IMAGE_INPUTS, "phi"}
        if config.observing.xray:
            absent |= set(IMAGE_INPUTS[:3]) - config.observing.xray.area_cm2.keys()
        self.inputs = tuple(name for name in config.training.inputs if name not in absent)
        if not set(self.inputs) - {"alpha"}:
            raise InputError(
                f"Nothing is left of training.inputs. These need a snapshot, or an X-ray band "
                f"that the instrument has: {sorted(absent)}."
            )
        if not self.has_images and config.shapes.label != "subhalos":
            raise InputError(
                f"shapes.label: {config.shapes.label} needs particles, and a simulation has a "
                "group catalogue but no snapshot."
            )
        self.sample = next(iter(config.training.simulations or self.simulations), None)
        groups = [self.scored, self.ablations, self.forests, self.effects]
        self.runs = {run.name: run for group in groups for run in group}

    @property
    def main(self) -> list[Run]:
        return [self._run(model) for model in self.config.training.models]

    @property
    def baseline(self) -> Run:
        """What every model is given, unless it is a variant."""
        return self._run("baseline")

    @property
    def scored(self) -> list[Run]:
        extra = [self._run("hnn", "all_views", all_views=True)]
        extra *= self.config.training.hnn_on_all_views
        return self.main + self.repeats + extra + self._transfers(self.main)

    @property
    def repeats(self) -> list[Run]:
        seeds = range(1, self.config.training.seeds)
        return [self._run(run.model, f"seed{k}", seed=k) for run in self.main for k in seeds]

    @property
    def ablations(self) -> list[Run]:
        """Each model in full, then without each list of inputs that leaves a new, non-empty set."""
        settings, runs = self.config.ablations, list[Run]()
        names = settings.without if settings.run is None else settings.run
        for model in (m for m in settings.models if m in self.config.training.models):
            # The tensor model has the positions themselves, so alpha tells it nothing.
            idle = {"alpha"} if model == "tensor" else set()
            distinct = {frozenset(self.inputs) - idle: self._run(model)}
            for name in names:
                kept = tuple(i for i in self.inputs if i not in (settings.without[name] or ()))
                if used := frozenset(kept) - idle:
                    distinct.setdefault(used, self._run(model, f"ablation.{name}", inputs=kept))
            runs += distinct.values()
        return runs

    def is_simple(self, run: Run) -> bool:
        """Whether an ablation lacks just one input or one branch."""
        lacks = set(self.inputs) - set(run.inputs)
        branches = (set(branch) & set(self.inputs) for branch in (IMAGE_INPUTS, GRAPH_INPUTS))
        return len(lacks) == 1 or lacks in branches

    @property
    def with_saliency(self) -> list[Run]:
        return self.main if set(self.inputs) & set(IMAGE_INPUTS) else []

    @property
    def tensor(self) -> list[Run]:
        return [run for run in self.main if run.model == "tensor"]

    @property
    def forests(self) -> list[Run]:
        if "y" not in self.inputs:
            return []
        fixed = [self._run("forest", inputs=("y",))]
        scaled = [self._run("forest", "scaled", inputs=("y",), scaled_field=True)]
        return fixed + scaled * self.config.training.forest_on_scaled_field + self._transfers(fixed)

    @property
    def effects(self) -> list[Run]:
        """The first model with no observing effect, with each alone, and with all."""
        effects, model = self.config.observing.effects(), self.config.training.models[0]
        if not effects or not self.config.training.observing_effects:
            return []
        alone = [self._run(model, f"effect.{name}", observing=e) for name, e in effects.items()]
        return [*alone, self._run(model)]

    def _transfers(self, runs: list[Run]) -> list[Run]:
        """With several simulations, each model trained on each of them alone."""
        trained_on = self.config.training.simulations or list(self.simulations)
        names = [n for n in self.simulations if self.config.training.transfer and [n] != trained_on]
        return [
            run.model_copy(update={"name": f"{run.name}.on.{name}", "simulations": (name,)})
            for run in runs
            for name in names
        ]

    def _run(self, model: str, variant: str = "", **changes: object) -> Run:
        usual = {"inputs": self.inputs, "simulations": self.config.training.simulations}
        changes = {"observing": self.config.observing} | changes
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
