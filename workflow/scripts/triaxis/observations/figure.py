"""One page: the inputs with the predicted ellipse, the posteriors, and the profile."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from triaxis.figures.ellipses import draw_ellipse
from triaxis.figures.labels import label
from triaxis.geometry.shape import AXES
from triaxis.geometry.tensors import COMPONENTS, from_columns
from triaxis.maps.settings import CHANNELS
from triaxis.observations.prediction import Prediction
from triaxis.profiles.columns import GAS, OVERDENSITIES, TOTAL

_POSTERIORS = {
    "axes [Mpc]": AXES,
    "axis ratios": ["b_over_a", "c_over_a"],
    "": ["e1z"],
    "depth over size on the sky": ["elongation"],
}


def draw(prediction: Prediction) -> Figure:
    summary, samples, inputs = prediction.summary, prediction.samples, prediction.observed.inputs
    shown = [name for name in (*CHANNELS, "r_xy") if name in inputs]
    figure = Figure((13, 7))
    title = f"{summary['name']} at z = {summary.redshift:g}. Model trained on {summary.trained_on}."
    figure.suptitle(title, parse_math=False)
    # Fixed margins: an automatic layout would take as long as the prediction.
    margins = {"left": 0.055, "right": 0.985, "wspace": 0.25}
    top = figure.subplots(
        1, len(shown), squeeze=False, gridspec_kw={"top": 0.9, "bottom": 0.53, **margins}
    )
    for axes, name in zip(top[0], shown, strict=True):
        _draw_input(axes, prediction, name)
    top[0, 0].set_ylabel("north [Mpc]")
    count = len(_POSTERIORS) + (TOTAL[0] in samples)
    bottom = figure.subplots(1, count, gridspec_kw={"top": 0.42, "bottom": 0.08, **margins})
    for axes, (xlabel, names) in zip(bottom, _POSTERIORS.items(), strict=False):
        for name in names:
            axes.stairs(*np.histogram(samples[name], 25), fill=True, alpha=0.6, label=label(name))
        axes.set(xlabel=xlabel or label(names[0]), yticks=[])
        axes.margins(y=0.1 * len(names))
        if len(names) > 1:
            axes.legend(loc="upper right", frameon=False)
    if TOTAL[0] in samples:
        for names, kind in ((TOTAL, "total"), (GAS, "gas")):
            low, median, high = np.log10(np.quantile(samples[names], [0.16, 0.5, 0.84], axis=0))
            bottom[-1].plot(OVERDENSITIES, median, label=kind)
            bottom[-1].fill_between(OVERDENSITIES, low, high, alpha=0.3)
        bottom[-1].set(xlabel="overdensity", title="log mass [Msun]")
        bottom[-1].legend(loc="upper right", frameon=False)
    for axes in figure.axes:
        axes.xaxis.set_major_locator(MaxNLocator(4))
    return figure


def _draw_input(axes: Axes, prediction: Prediction, name: str) -> None:
    observation = prediction.observed.observation
    if name in CHANNELS and observation.images is not None and prediction.width_mpc:
        image, half = observation.images[CHANNELS.index(name)], prediction.width_mpc / 2
        level = np.arcsinh(image / np.abs(image).mean())
        axes.imshow(level, origin="lower", extent=(-half, half, -half, half), cmap="magma")
    else:
        galaxies = observation.galaxies
        reach, speed = (
            1.05 * galaxies["r_xy_mpc"].max() + 0.1,
            np.abs(galaxies["v_los_km_s"]).max() + 1,
        )
        x, y, size = (
            galaxies["x_mpc"],
            galaxies["y_mpc"],
            1e-4 * np.sqrt(galaxies["luminosity_lsun"]),
        )
        axes.scatter(
            x,
            y,
            size,
            galaxies["v_los_km_s"],
            cmap="coolwarm",
            vmin=-speed,
            vmax=speed,
            ec="0.3",
            lw=0.3,
        )
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    tensors = from_columns(prediction.samples[list(COMPONENTS)].to_numpy())
    for q in tensors[:: len(tensors) // 12 + 1]:
        draw_ellipse(axes, (0, 0), 4 * q, color="tab:green", lw=0.4, alpha=0.5)
    draw_ellipse(axes, (0, 0), 4 * tensors.mean(axis=0), color="tab:green")
    axes.set(title=name if name in CHANNELS else "members, by velocity", xlabel="west [Mpc]")
