"""Saliency maps: Delgado et al., figures 15 and 17 to 22."""

import pandas as pd

from triaxis.figures.gallery import Gallery, mosaic, panels
from triaxis.figures.labels import label
from triaxis.geometry.shape import MORPHOLOGIES


def draw_saliency(gallery: Gallery, table: pd.DataFrame, model: str) -> None:
    for output, maps in table.groupby("output", sort=False):
        stacks, clusters = maps[maps["sample"] == "stack"], maps[maps["sample"] != "stack"]
        figure, (axes,) = panels(size=(6.6, 6.6))
        mosaic(axes, stacks, "channel", "label", power=0.5)
        figure.suptitle(f"{model}: {label(output)}")
        gallery.add(f"stacked.{model}.{output}", figure, stacks)

        present = [name for name in MORPHOLOGIES if (clusters["sample"] == name).any()]
        if not present:
            continue
        figure, grid = panels(1, len(present), (4.6, 3.6))
        for axes, morphology in zip(grid, present, strict=True):
            mosaic(axes, clusters[clusters["sample"] == morphology], "label", "channel", power=0.5)
            axes.set(title=label(morphology), anchor="N")
        figure.suptitle(f"{model}: {label(output)}")
        gallery.add(f"clusters.{model}.{output}", figure, clusters)
