import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import precision_score, r2_score, recall_score

from triaxis.evaluation.bootstrap import Bootstrap, interval
from triaxis.evaluation.calibration import coverage_by_mass, reliability
from triaxis.evaluation.metrics import score
from triaxis.evaluation.results import Pair
from triaxis.evaluation.saliency import activation, consensus
from triaxis.geometry.shape import AXES, ORIENTATIONS
from triaxis.models.predictions import PROBABILITIES
from triaxis.models.summaries import summarise

COUNT = 4000


@pytest.fixture
def pair(rng):
    """An exact posterior: the truth is drawn from it."""
    draws, truth = {}, pd.DataFrame({"family": range(COUNT), "m200c_msun": rng.random(COUNT)})
    for name, centre in {
        **dict.fromkeys(AXES, 2),
        "b_over_a": 1,
        "c_over_a": 1,
        "delta_eps": 0.1,
        "e1z": 0.6,
    }.items():
        mean = rng.normal(centre, 0.16, COUNT)
        draws[name], truth[name] = (
            rng.normal(mean[:, None], 0.12, (COUNT, 400)),
            rng.normal(mean, 0.12),
        )
    truth["orientation"] = np.take(ORIENTATIONS, np.digitize(truth.e1z, [0.3, 0.7]))
    truth["morphology"] = np.where(
        (truth.e1z > 0.75) & (truth.delta_eps.abs() < 0.2), "false_sphere", ""
    )
    return Pair(truth, summarise(draws, truth))


def test_scores_match_sklearn_and_theory(pair):
    scores, (truth, predicted) = score(pair).set_index(["target", "metric"]).value, pair
    assert scores["delta_eps", "r2"] == pytest.approx(
        r2_score(truth.delta_eps, predicted.delta_eps)
    )
    classes = truth.morphology == "false_sphere", predicted.p_false_sphere > 0.5
    assert scores["false_sphere", "precision"] == pytest.approx(precision_score(*classes))
    assert scores["false_sphere", "recall"] == pytest.approx(recall_score(*classes))
    assert scores["axes", "within_100_kpc"] == pytest.approx(
        (2 * norm.cdf(0.1 / 0.12) - 1) ** 3, abs=0.02
    )
    assert scores["delta_eps", "coverage68"] == pytest.approx(0.68, abs=0.02)
    assert scores["delta_eps", "coverage90"] == pytest.approx(0.90, abs=0.02)
    assert scores["delta_eps", "crps_over_prior"] == pytest.approx(0.12 / 0.2, abs=0.03)


def test_an_exact_posterior_is_reliable(pair):
    table = reliability(pair).query("count > 300")
    assert set(table.target) > set(PROBABILITIES[1:])
    np.testing.assert_allclose(table.frequency, table.probability, atol=0.07)
    thirds = coverage_by_mass(pair)
    np.testing.assert_allclose(thirds.value, thirds.level, atol=0.045)


def test_bias_and_scatter(rng):
    truth = pd.DataFrame({"family": range(COUNT), "total_500c_msun": 1e14})
    predicted = pd.DataFrame({"total_500c_msun": 1e14 * rng.normal(1.05, 0.1, COUNT)})
    predicted[:100] = np.nan
    assert score(Pair(truth, predicted)).value.tolist() == pytest.approx([0.05, 0.1], abs=0.006)


def test_errors_come_from_clusters_and_not_from_views(rng):
    values = rng.normal(size=400)
    errors = interval(Bootstrap(pd.Series(np.repeat(range(400), 29))).mean(np.repeat(values, 29)))
    assert (errors["high"] - errors["low"]) / 2 == pytest.approx(400**-0.5, 0.15)


def test_consensus_needs_every_used_channel():
    maps = activation(np.array([[[-4, 2]], [[1, 0.05]], [[0, 0]], [[3, 3]]]))
    np.testing.assert_allclose(consensus(maps), [[1, 0]])
