import re
import sys
from pathlib import Path

SCRIPTS = Path(workflow.basedir) / "workflow" / "scripts"
sys.path.insert(0, str(SCRIPTS))

import snakemake
from snakemake.exceptions import WorkflowError

from triaxis.config import validate
from triaxis.errors import InputError
from triaxis.figures.captions import CAPTIONS
from triaxis.fingerprint import fingerprint
from triaxis.plan import Plan

try:
    settings = validate(config)
    plan = Plan(settings, Path(settings.pathvars.get("results", "results")))
except InputError as error:
    raise WorkflowError(str(error)) from None


wildcard_constraints:
    name="|".join(map(re.escape, plan.simulations)) or "none",
    shard=r"\d{3}-of-\d{3}",
    fold=r"\d+",


def code(script):
    """As a param, this reruns a rule when its script, or anything that it imports, changes."""
    return fingerprint(SCRIPTS / f"{script}.py")


def section(name, *keys):
    """A section of the config, or only the keys that a rule depends on."""
    return getattr(settings, name).model_dump(mode="json", include=set(keys) or None)


def source(wildcards):
    return plan.simulations[wildcards.name].source.model_dump(mode="json")


def mock_settings(wildcards):
    return next(s.mock for s in settings.simulations if s.name == wildcards.name).model_dump()


def raw_files(kind):
    """A simulation's `catalog` or `snapshot` chunks, or the folder that its mock is written to."""

    def paths(wildcards):
        simulation = plan.simulations[wildcards.name]
        return getattr(simulation.files, kind) if simulation.files else simulation.source.path

    return paths


def outputs_of(name, patterns):
    shards = plan.simulations[name].shards
    return list(dict.fromkeys(expand(patterns, name=name, shard=shards)))


def from_particles(patterns):
    """Every shard of an output that needs particles; none for a catalogue without a snapshot."""

    def paths(wildcards):
        return outputs_of(wildcards.name, patterns) if wildcards.name in plan.with_snapshot else []

    return paths


def each_simulation(patterns, particles=False):
    def paths(_):
        if not plan.simulations:
            raise WorkflowError(
                "No simulation is configured. Add yours under `simulations` in config.yaml, or "
                "try the demo with --configfile configs/toy.yaml."
            )
        if particles and not plan.with_snapshot:
            raise WorkflowError("This needs particles, and the group catalogue has no snapshot.")
        names = plan.with_snapshot if particles else plan.simulations
        return [path for name in names for path in outputs_of(name, patterns)]

    return paths


def dataset_files(profiles=False):
    """The inputs of a rule that loads the data set."""
    files = {
        "folds": rules.assign_folds.output[0],
        "shapes": each_simulation(rules.label_shapes.output),
        "graphs": each_simulation(rules.build_graphs.output),
    }
    if plan.has_images:
        files["images"] = each_simulation(rules.project_images.output)
    if plan.has_images and profiles:
        files["profiles"] = each_simulation(rules.join_profiles.output.profiles)
        files["lensing"] = each_simulation(rules.join_profiles.output.lensing)
    return files


def run_settings(wildcards):
    if wildcards.run not in plan.runs:
        raise WorkflowError(f"The config asks for no model {wildcards.run}: {list(plan.runs)}.")
    return plan.runs[wildcards.run].model_dump(mode="json")


def names(runs):
    return [run.name for run in runs]


def fold_files(run_names, file):
    pattern = "<results>/models/{run}/fold_{fold}/{file}"
    return [
        pattern.format(run=r, fold=k, file=file) for r in run_names for k in settings.folds.tested
    ]


def bundle_files(run, fold):
    return [
        f"<results>/models/{run}/fold_{fold}/{f}" for f in ("bundle.json", "weights.safetensors")
    ]


def predictions(runs):
    return fold_files(names(runs), "predictions.parquet")


def subset_predictions():
    return fold_files(names(plan.tensor), "subsets.parquet")


def shape_predictions():
    return [*predictions(plan.scored), *subset_predictions(), *rules.fit_shape_baselines.output]


def profile_predictions():
    if not plan.forests:
        return []
    return [*predictions(plan.forests), *rules.fit_profile_baselines.output]


def of_sample(patterns, particles=False):
    known = plan.with_snapshot if particles else plan.simulations
    return outputs_of(plan.sample, patterns) if plan.sample in known else []


def gallery(folder):
    return report(
        directory(f"<results>/reports/{folder}"),
        caption="../workflow/report/figure.rst",
        category=folder.capitalize(),
        patterns=["{figure}.png"],
        labels={"figure": "{figure}"},
    )


def sections():
    """The report's galleries, less those that this config or these simulations cannot give."""
    possible = {
        "Accuracy": (rules.plot_accuracy, True),
        "Calibration": (rules.plot_calibration, plan.tensor),
        "Profiles": (rules.plot_profiles, plan.forests),
        "Observing": (rules.plot_effects, plan.effects),
        "Ablation": (rules.plot_ablations, any("." in name for name in names(plan.ablations))),
        "Saliency": (rules.plot_saliency, plan.with_saliency),
        "Sample": (rules.plot_sample, True),
    }
    return {title: rule.output.figures for title, (rule, wanted) in possible.items() if wanted}


def gallery_target(title, requirement):
    def path(_):
        if title not in sections():
            raise WorkflowError(f"The {title.lower()} target needs {requirement}.")
        return sections()[title]

    return path


def training_outputs():
    folder = "<results>/models/{run}/fold_{fold}"
    files = {
        "bundle": "bundle.json",
        "weights": "weights.safetensors",
        "history": "history.csv",
        "predictions": "predictions.parquet",
    }
    return {key: f"{folder}/{file}" for key, file in files.items()}


def needs(base, per_gb=0.0, most=float("inf")):
    """A resource that follows the job's share of the simulations, and doubles on each retry."""

    def amount(wildcards, attempt):
        names = [wildcards.name] if "name" in wildcards.keys() else plan.simulations
        gigabytes = sum(plan.simulations[name].size_bytes for name in names) / 1e9
        if "shard" in wildcards.keys():
            gigabytes /= len(plan.simulations[wildcards.name].shards)
        return round(min(base + per_gb * gigabytes, most) * 2 ** (attempt - 1))

    return amount


def atomdb_folder(_):
    folder = settings.xray.apec_folder
    if folder is None:
        return expand(rules.fetch_apec.output, version=settings.xray.apec_version)
    return Path(folder).expanduser()


def emissivity_table(_):
    return settings.xray.table or []


def observed_clusters(_):
    if settings.predict.clusters is None:
        raise WorkflowError("Set predict.clusters to a table of observed clusters.")
    return [settings.predict.clusters]


def predicting_bundles(_):
    if settings.predict.model:
        return sorted(Path(settings.predict.model).rglob("bundle.json"))
    return fold_files(["tensor"], "bundle.json")
