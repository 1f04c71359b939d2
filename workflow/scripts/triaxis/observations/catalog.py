"""A user's table of galaxies, with its columns recognised."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from astropy import units
from scipy.spatial import KDTree

from triaxis.errors import InputError
from triaxis.observations import sky
from triaxis.observations.tables import (
    bad_cell,
    find_column,
    number_text,
    numbers,
    plain,
    plain_numbers,
    read_any_table,
)
from triaxis.units import LIGHT_KM_S

_NAMES = sky.NAMES | {
    "redshift": ["specz", "zspec", "redshift", "z", "zhel", "zhelio", "zobs", "zcmb", "zdist"],
    "cz": ["cz", "czkms", "velocity", "vhel", "vhelio", "hrv", "rv", "vrad", "vel"],
    "position_angle": ["pa", "padeg", "positionangle", "positionangledeg", "posang"],
}
_MAGNITUDES = [
    "mag{}",
    "{}mag",
    "absmag{}",
    "{}absmag",
    "m{}",
    "petromag{}",
    "modelmag{}",
    "dered{}",
    "{}",
]
_LUMINOSITIES = ["l{}", "l{}lsun", "lum{}", "luminosity{}"]
_UNNAMED = {
    "magnitude": ["mag", "magnitude", "absmag", "appmag"],
    "luminosity": ["luminosity", "lum", "l", "luminositylsun"],
}
_UNITS = {"ra": "deg", "dec": "deg", "cz": "km/s", "position_angle": "deg", "luminosity": "Lsun"}

_SAME_ARCSEC, _SAME_REDSHIFT = 0.5, 0.002


@dataclass(frozen=True)
class Catalog:
    """`table` has ra and dec, and perhaps redshift, magnitude or luminosity, and position_angle."""

    table: pd.DataFrame
    notes: list[str]


def read_catalog(path: Path, model_band: str, band: str | None, columns: str | None) -> Catalog:
    chosen = _parse_columns(columns)
    anchors = [*sky.NAMES["ra"], *sky.NAMES["dec"], *map(plain, chosen.values())]
    raw = read_any_table(path, anchors)
    if absent := set(chosen.values()) - set(raw):
        raise InputError(f"{path} has no column {min(absent)}. It has: {', '.join(raw)}.")
    if (v := find_column(raw, ["v"])) and np.nanmax(np.abs(numbers(raw, v)), initial=0) > 100:
        raw = raw.rename(columns={v: "velocity"})  # and no V magnitude
        chosen = {role: "velocity" if name == v else name for role, name in chosen.items()}
    found = {role: chosen.get(role) or find_column(raw, names) for role, names in _NAMES.items()}
    if not (found["ra"] and found["dec"]):
        raise InputError(
            f"{path} has no ra and dec among {', '.join(raw)}. Name them with --columns."
        )
    if found["redshift"] and "cz" not in chosen:
        found["cz"] = None
    found |= _light_column(raw, chosen, model_band, band)
    table = pd.DataFrame({r: _values(raw, c, r) for r, c in found.items() if c}, raw.index)
    if "cz" in table:
        table["redshift"] = table.pop("cz") / LIGHT_KM_S
    if "redshift" not in table and (
        odd := [c for c in raw if "z" in plain(c) and "phot" not in plain(c) and len(plain(c)) < 7]
    ):
        raise InputError(
            f"{path}: is {odd[0]} a spectroscopic redshift? Say so with --columns "
            f"redshift={odd[0]}, or rename it."
        )
    if "redshift" in table and table.redshift.median() > 10:
        raise InputError(
            f"{path}: {found['redshift']} is too large for a redshift. For km/s, pass --columns "
            f"cz={found['redshift']}."
        )
    # Surveys write -99, -9999 or 99 for what they did not measure.
    valid = {"redshift": (-0.01, 10), "magnitude": (-30, 40), "luminosity": (1e-30, np.inf)}
    for role in valid.keys() & set(table):
        table[role] = table[role].where(table[role].between(*valid[role]))
    whole = table.dropna(subset=table.columns.difference(["position_angle"]))
    single = whole[~_repeats(whole)]
    counts = {"lack a value": len(table) - len(whole), "repeat a galaxy": len(whole) - len(single)}
    return Catalog(single, [f"{n} rows {why}, and are left out." for why, n in counts.items() if n])


def _parse_columns(text: str | None) -> dict[str, str]:
    pairs = [part.partition("=") for part in text.split(",")] if text else []
    chosen, roles = (
        {role.strip().lower(): name.strip() for role, _, name in pairs},
        [*_NAMES, *_UNNAMED],
    )
    if chosen.keys() - set(roles) or not all(chosen.values()):
        raise InputError(f"--columns takes ROLE=NAME, with a role among {', '.join(roles)}.")
    return chosen


def _light_column(
    raw: pd.DataFrame, chosen: dict[str, str], model_band: str, band: str | None
) -> dict[str, str]:
    def in_band(letter: str) -> dict[str, str]:
        forms = {"luminosity": _LUMINOSITIES, "magnitude": _MAGNITUDES}
        columns = {
            role: find_column(raw, (n.format(letter) for n in names))
            for role, names in forms.items()
        }
        return dict([(role, column) for role, column in columns.items() if column][:1])

    named = {role: chosen[role] for role in _UNNAMED if role in chosen}
    if not named and (own := in_band(model_band)):
        return own
    unnamed = named or {
        role: column for role, names in _UNNAMED.items() if (column := find_column(raw, names))
    }
    if unnamed and band is None:
        raise InputError(
            f"{raw.attrs['path']}: which band is {next(iter(unnamed.values()))} in? Pass --band."
        )
    others = [band] if unnamed else [letter for letter in "vgr" if in_band(letter)]
    if others and others != [model_band]:
        raise InputError(
            f"The model was trained on light in the {model_band} band, and {raw.attrs['path']} has "
            f"{' and '.join(map(str, others))}. Train one with observing.galaxies.band: "
            f"{others[-1]}."
        )
    return dict(list(unnamed.items())[:1])


def _values(raw: pd.DataFrame, column: str, role: str) -> np.ndarray:
    if role in sky.NAMES and not _is_decimal(raw[column]):
        values = np.full(len(raw), np.nan)
        for k, (row, text) in enumerate(raw[column].items()):
            try:
                values[k] = np.nan if pd.isna(text) else sky.degrees(str(text), role)
            except InputError:
                raise bad_cell(raw, column, row, "a coordinate") from None
        return values
    values = numbers(raw, column) * _factor(raw, column, role)
    if role in sky.NAMES and (bad := np.abs(values) > (360 if role == "ra" else 90)).any():
        raise bad_cell(raw, column, raw.index[bad][0], "a coordinate in degrees")
    return values


def _is_decimal(values: pd.Series) -> bool:
    return plain_numbers(values) is not None or plain_numbers(number_text(values)) is not None


def _factor(raw: pd.DataFrame, column: str, role: str) -> float:
    stated = raw.attrs["units"].get(column, "").strip()
    if role not in _UNITS or stated.lower() in (
        "",
        "j2000",
        "icrs",
        "°",
        "degrees",
        _UNITS[role].lower(),
    ):
        return 1.0
    try:
        return float(
            units.Unit("hourangle" if stated in ("h", "hours") else stated).to(_UNITS[role])
        )
    except ValueError as error:
        raise InputError(
            f"{raw.attrs['path']}: {column} is in {stated}; convert it to {_UNITS[role]}."
        ) from error


def _repeats(table: pd.DataFrame) -> np.ndarray:
    """Surveys list a galaxy once per spectrum. The first row stands."""
    ra, dec = np.radians(table.ra), np.radians(table.dec)
    places = np.column_stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)])
    repeated = table.duplicated().to_numpy(copy=True)
    rows = np.flatnonzero(~repeated)
    pairs = rows[
        KDTree(places[rows]).query_pairs(np.radians(_SAME_ARCSEC / 3600), output_type="ndarray")
    ]
    if "redshift" in table:
        pairs = pairs[np.abs(np.diff(table.redshift.to_numpy()[pairs]))[:, 0] < _SAME_REDSHIFT]
    repeated[pairs[:, 1]] = True
    return repeated
