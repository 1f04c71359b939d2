import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triaxis.datasets.folds import assign_folds, split
from triaxis.datasets.settings import Folds
from triaxis.errors import InputError
from triaxis.shards import shard
from triaxis.simulations.universe import XYZ, Universe

UNIVERSE = Universe(0.7, 0.3, 0.7, 1.0, 700.0)


def clusters(count, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(0, 700, (count, 3)), columns=XYZ)
    return table.assign(
        group_id=range(count), m200c_msun=1e14 * (1 + rng.pareto(2, count)), r200c_mpc=1, region=""
    )


@given(st.integers(10, 300), st.integers(3, 10), st.integers(0, 99))
def test_each_cluster_is_tested_once_and_never_trained_on_in_that_fold(count, folds, seed):
    table = assign_folds({"a": (clusters(count, seed), UNIVERSE)}, Folds(count=folds, seed=seed))
    table = table.merge(pd.DataFrame({"view": range(3)}), how="cross")
    splits = [split(table, k, folds, None) for k in range(folds)]
    assert sorted(np.concatenate([s.test for s in splits])) == list(range(len(table)))
    for parts in splits:
        assert sum(table.group_id.iloc[rows].nunique() for rows in parts) == count


def test_every_fold_gets_its_share_of_the_heaviest():
    table = assign_folds({"a": (clusters(4117), UNIVERSE)}, Folds())
    assert table.nlargest(20, "m200c_msun").fold.value_counts().tolist() == [2] * 10


def test_a_halo_keeps_its_fold_in_another_snapshot():
    now = clusters(200)
    earlier = now.sample(frac=1, random_state=1).assign(group_id=range(200))
    earlier[XYZ] = (earlier[XYZ] + 3) % 700 * 0.8
    table = assign_folds(
        {"now": (now, UNIVERSE), "then": (earlier, Universe(0.7, 0.3, 0.7, 0.8, 560))}, Folds()
    )
    np.testing.assert_array_equal(table.fold[200:], table.fold[earlier.index])


def test_fewer_clusters_than_folds():
    with pytest.raises(InputError, match="7 independent clusters for 10 folds"):
        assign_folds({"a": (clusters(7), UNIVERSE)}, Folds())


def test_shards_share_out_every_cluster_evenly():
    table = clusters(500)
    shards = [shard(table, k, 8) for k in range(8)]
    assert sorted(pd.concat(shards).group_id) == list(range(500))
    assert np.ptp([s.m200c_msun.sum() for s in shards]) < 2e14
