"""Sharing clusters out among jobs."""

import heapq

import pandas as pd


def shard(clusters: pd.DataFrame, index: int, count: int) -> pd.DataFrame:
    """The clusters of one shard. Cost goes as mass, and each cluster joins the lightest shard."""
    loads = [(0.0, k) for k in range(count)]
    mine = []
    for row, mass in clusters.m200c_msun.sort_values(ascending=False, kind="stable").items():
        load, k = heapq.heappop(loads)
        heapq.heappush(loads, (load + mass, k))
        if k == index:
            mine.append(row)
    return clusters.loc[sorted(mine)]
