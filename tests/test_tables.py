"""Galaxy tables as people save them."""

import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table

from support import DATA, needs_data
from triaxis.errors import InputError
from triaxis.instruments.distances import mpc_per_arcmin
from triaxis.instruments.settings import Survey
from triaxis.observations.catalog import read_catalog
from triaxis.observations.galaxies import members_of
from triaxis.observations.sky import Plane, degrees

CLEAN = "ra,dec,z,mag_r\n150.25,-0.5,0.0512,16.5\n150.125,-0.75,0.049,17.25\n"
EXPECTED = [[150.25, -0.5, 0.0512, 16.5], [150.125, -0.75, 0.049, 17.25]]
VARIANTS = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "upper case": CLEAN.upper(),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": "# " + CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "title": "Members of A1, by ra and dec\n\n" + CLEAN,
    "skyserver": "#Table1\n" + CLEAN.replace("z,", "specz,").replace("mag_r", "rmag"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "units in names": CLEAN.replace("ra,dec", '"RA (deg)", Dec [deg]'),
    "sexagesimal": CLEAN.replace("150.25,-0.5", "10:01:00,-00:30:00").replace(
        "150.125,-0.75", "10h00m30s,-0d45m"
    ),
    "velocities": CLEAN.replace(",z,", ",cz,")
    .replace("0.0512", "15349.374")
    .replace("0.049", "14689.830"),
    "velocities as v": CLEAN.replace(",z,", ",V,")
    .replace("0.0512", "15349.374")
    .replace("0.049", "14689.830"),
    "hours with decimal commas": "RA (h);dec;z;mag_r\n10,0166667;-0,5;0,0512;16,5\n"
    "10,0083333;-0,75;0,049;17,25\n",
    "a unit on the magnitude": CLEAN.replace("mag_r", "mag_r [mag]"),
    "duplicates": CLEAN + "150.25,-0.5,0.0513,16.5\n" * 2,
    "missing values": CLEAN + "150,0,,16\n150,0.1,-9999,16\n150,0.2,0.05,NULL\n",
}


def read(tmp_path, text, band=None, columns=None):
    (path := tmp_path / "g.csv").write_text(text, newline="")
    return read_catalog(path, "r", band, columns)


@pytest.mark.parametrize("name", VARIANTS)
def test_variants_read_as_the_clean_file(tmp_path, name):
    table = read(tmp_path, VARIANTS[name]).table
    np.testing.assert_allclose(table[["ra", "dec", "redshift", "magnitude"]], EXPECTED, 1e-6)


@pytest.mark.parametrize(
    ("suffix", "kind"),
    [("ecsv", "ascii.ecsv"), ("fits", "fits"), ("vot", "votable"), ("parquet", "parquet")],
)
def test_other_formats_and_their_units(tmp_path, suffix, kind):
    table = Table(rows=EXPECTED, names=["RAJ2000", "DEJ2000", "Redshift", "rmag"])
    if suffix != "parquet":
        table["RAJ2000"] = np.radians(table["RAJ2000"])
        table["RAJ2000"].unit = "rad"
    table.write(tmp_path / f"g.{suffix}", format=kind)
    np.testing.assert_allclose(
        read_catalog(tmp_path / f"g.{suffix}", "r", None, None).table, EXPECTED
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("mag_r", "mag"), "--band"),
        (CLEAN.replace("mag_r", "mag_g"), "observing.galaxies.band: g"),
        (CLEAN.replace("0.049", "0.0a9"), "row 3: z is '0.0a9'"),
        (CLEAN.replace("0.0512", "15349").replace("0.049", "14689"), "--columns cz=z"),
        (CLEAN.replace(",z,", ",zbest,"), "--columns redshift=zbest"),
        (CLEAN.replace("-0.75", "-97"), "row 3: dec"),
        (CLEAN.replace("17.25", "17,25"), "row 3: 5 fields"),
        ("x,y\n1,2\n", "no header line"),
    ],
)
def test_what_is_ambiguous_names_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_options_settle_unusual_columns(tmp_path):
    table = read(
        tmp_path,
        CLEAN.replace("ra,dec,z,mag_r", "A,B,zbest,mag"),
        "r",
        "ra=A, dec=B, redshift=zbest",
    ).table
    np.testing.assert_allclose(table, EXPECTED)


def test_galaxies_land_where_astropy_puts_them(tmp_path):
    plane = Plane(degrees("10:00:40", "ra"), degrees("-00:36:00", "dec"), 0.05)
    members, inputs = members_of(read(tmp_path, CLEAN), plane, Survey(band="r"), None)
    ra, dec, *_ = np.transpose(EXPECTED)
    east, north = SkyCoord(150 + 1 / 6, -0.6, unit="deg").spherical_offsets_to(
        SkyCoord(ra, dec, unit="deg")
    )
    np.testing.assert_allclose(members["x_mpc"], -east.arcmin * mpc_per_arcmin(0.05), 1e-4)
    np.testing.assert_allclose(members["y_mpc"], north.arcmin * mpc_per_arcmin(0.05), 1e-4)
    np.testing.assert_allclose(
        members["v_los_km_s"], np.array([1, -1]) * 0.0011 * 299792.458 / 1.05
    )
    assert inputs == ["r_xy", "v_rad", "l_v"]


def test_relative_velocities_are_not_taken_for_cz(tmp_path):
    catalog = read(tmp_path, "ra,dec,velocity\n150,0,-300\n150,0.1,400\n")
    with pytest.raises(InputError, match="not relative to the cluster"):
        members_of(catalog, Plane(150, 0, 0.05), Survey(), None)


def test_absolute_magnitudes_need_their_h(tmp_path):
    catalog, plane = read(tmp_path, "ra,dec,M_r\n150,0,-20.35\n"), Plane(150, 0, 0.05)
    with pytest.raises(InputError, match="--magnitude-h"):
        members_of(catalog, plane, Survey(band="r"), None)
    light = members_of(catalog, plane, Survey(band="r"), 1.0)[0]["luminosity_lsun"]
    assert light == pytest.approx(1e10 / 0.6774**2)


@needs_data
def test_a_skyserver_export():
    path = DATA / "observed/a2255_sdss_skyserver.csv"
    table = read_catalog(path, "r", None, None).table
    assert len(table) == pd.read_csv(path).objid.nunique()
    assert table.redshift.median() == pytest.approx(0.08, abs=0.003)
