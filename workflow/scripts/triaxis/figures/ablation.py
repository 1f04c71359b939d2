"""Models retrained without some inputs: Delgado et al., figures 13, 14 and 16."""

import math
from collections.abc import Mapping

import matplotlib
import pandas as pd

from triaxis.evaluation import accuracy
from triaxis.evaluation.metrics import score
from triaxis.evaluation.results import Results
from triaxis.evaluation.scores import HEADLINE, select
from triaxis.figures.accuracy import THRESHOLD_LABELS, confusion_matrix
from triaxis.figures.gallery import Gallery, error_bars, panels
from triaxis.figures.labels import label


def draw_ablations(gallery: Gallery, results: Results, model: str, simple: list[str]) -> None:
    """`simple` has the runs that lack one input or one branch."""
    prefix = f"{model}.ablation."
    names = {model: "full"}
    names |= {n: n.removeprefix(prefix) for n in results.predictions if n.startswith(prefix)}
    few = {n: short for n, short in names.items() if n == model or n in simple}
    _curves(gallery, f"ablated_axes.{model}", results, few | {"sphere": "sphere"}, oriented=False)

    figure, grid = panels(math.ceil(len(few) / 4), min(len(few), 4), (2.7, 2.7))
    tables = [accuracy.confusion(results, name).assign(model=name) for name in few]
    for axes, table, short in zip(grid, tables, few.values(), strict=False):
        confusion_matrix(axes, table, short)
    for axes in grid[len(few) :]:
        axes.remove()
    figure.suptitle(model)
    gallery.add(f"ablated_confusion.{model}", figure, pd.concat(tables))
    _curves(gallery, f"ablated_all.{model}", results, names, oriented=True)
    draw_scores(gallery, f"ablated_scores.{model}", results, names, HEADLINE)


def draw_scores(
    gallery: Gallery,
    name: str,
    results: Results,
    runs: Mapping[str, str],
    wanted: list[tuple[str, str]],
) -> None:
    """A panel per score and a row per run, under the label that `runs` gives it."""
    tables = [score(results.pair(run)).assign(model=run) for run in runs]
    table = select(pd.concat(tables), wanted)
    groups = table.groupby(["target", "metric"], sort=False)
    figure, grid = panels(1, len(groups), (1.6, 0.9 + 0.2 * len(runs)), sharey=True)
    for axes, ((target, metric), rows) in zip(grid, groups, strict=True):
        place = [list(runs).index(run) for run in rows.model]
        axes.errorbar(rows.value, place, xerr=error_bars(rows), fmt="o", ms=3)
        axes.axvline(rows.value.iloc[0], color="0.7", lw=0.8, zorder=0)
        axes.set_title(f"{label(target)} {metric.replace('r2', '$R^2$')}")
    grid[0].set_yticks(range(len(runs)), runs.values())
    grid[0].set_ylim(len(runs) - 0.5, -0.5)
    figure.suptitle(name.partition(".")[2])
    gallery.add(name, figure, table)


def _curves(
    gallery: Gallery, name: str, results: Results, runs: Mapping[str, str], oriented: bool
) -> None:
    table = accuracy.within_threshold(results, runs, oriented)
    at_tenth = table[(table.unit == "fraction") & (table.threshold == 0.1)]
    order = at_tenth.sort_values("percent", ascending=False).model
    figure, grid = panels(1, 2, (5.2, max(3.6, 0.16 * len(runs) + 0.5)), sharey=True)
    for axes, (unit, curves) in zip(grid, table.groupby("unit"), strict=True):
        for rank, run in enumerate(order):
            curve, full = curves[curves.model == run], runs[run] == "full"
            colour = "black" if full else matplotlib.colormaps["turbo"]((rank + 0.5) / len(runs))
            axes.plot(
                curve.threshold,
                curve.percent,
                "--" if full else "-",
                c=colour,
                lw=1 + full,
                label=runs[run],
            )
        axes.set(xlabel=THRESHOLD_LABELS[unit], ylabel="clusters [%]")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside right upper", fontsize=7)
    figure.suptitle(name.partition(".")[2])
    gallery.add(name, figure, table)
