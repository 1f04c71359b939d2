"""AHF halo catalogues, one per zoom region."""

from pathlib import Path

import numpy as np
import pandas as pd

from triaxis.errors import InputError
from triaxis.simulations.universe import VELOCITY, XYZ

_COLUMNS = {
    "ID": "ahf_id",
    "hostHalo": "parent_id",
    "Mvir": "mass_msun",
    "Mhalo": "mass_msun",
    "Rvir": "r200c_mpc",
    "Rhalo": "r200c_mpc",
    **dict(zip(("Xc", "Yc", "Zc", "VXc", "VYc", "VZc"), XYZ + VELOCITY, strict=True)),
    "fMhires": "high_resolution",
    "M_star": "stellar_mass_msun",
    "n_star": "count_stars",
}
_OPTIONAL = {"high_resolution": 1.0, "stellar_mass_msun": np.nan, "count_stars": 0}


def read_halos(path: Path, h: float, scale_factor: float) -> pd.DataFrame:
    """In physical units. `host` is the row of a halo's outermost host, or its own.

    AHF counts a subhalo's stars in its hosts too; here each star counts once.
    """
    try:
        with path.open() as file:
            names = [name.split("(")[0] for name in file.readline().lstrip("# ").split()]
        used = [name for name in names if name in _COLUMNS]
        table = pd.read_csv(
            path, sep=r"\s+", names=names, skiprows=1, index_col=False, on_bad_lines="error"
        )
        cut_short = table[names[-1]].isna().any()
        halos = table[used].rename(columns=_COLUMNS).apply(pd.to_numeric)
    except (ValueError, IndexError) as error:
        raise InputError(f"{path} is no AHF halo catalogue: {error}") from error
    for name, column in _COLUMNS.items():
        if column not in halos and column not in _OPTIONAL:
            raise InputError(f"{path} has no column {name} in its header line.")
    if cut_short or not np.isfinite(halos.to_numpy(float)).all():
        raise InputError(f"{path} has a row that is cut short, or holds NaN.")
    halos = halos.assign(**{name: v for name, v in _OPTIONAL.items() if name not in halos})
    halos[[*XYZ, "r200c_mpc"]] *= 1e-3 * scale_factor / h
    halos[["mass_msun", "stellar_mass_msun"]] /= h
    # A host has hostHalo -1, or 0. But where IDs count from 0, a 0 is the first halo.
    parent = pd.Index(halos.ahf_id).get_indexer(halos.parent_id)
    inner, rows = parent >= 0, np.arange(len(halos))
    host = np.where(inner, parent, rows)
    for _ in range(6):  # which reaches through 64 levels
        host = host[host]
    for column in ("stellar_mass_msun", "count_stars"):
        halos[column] -= np.bincount(parent[inner], halos[column][inner], len(halos))
    return halos.assign(host=host, central=host == rows)
