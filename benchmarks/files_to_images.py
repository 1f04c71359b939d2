"""Snapshot files to four-channel images of 50 clusters in one view: `triaxis run images` against
a plain yt and pyXSIM script. Both take their spectra from the same files in AtomDB's layout.
"""

from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np

from atomdb import write_atomdb
from synthetic import H, write_snapshot
from timing import call, workflow
from triaxis.maps.store import ImageFiles

_CLUSTERS = 50


def measure(scratch: Path) -> Iterator[str]:
    write_atomdb(scratch)
    for cells in (100_000, 1_000_000):
        folder, run = scratch / f"box{cells}", scratch / f"run{cells}"
        write_snapshot(folder, _CLUSTERS, cells, 0, 300)
        config = {
            "simulations": [{"name": "box", "path": str(folder)}],
            "views": {"count": 1},
            "xray": {"apec_folder": str(scratch)},
        }
        ours, peer = workflow(run, config, "images"), call(__name__, "with_yt", folder, scratch)
        files = ImageFiles(sorted(run.glob("results/box/images/*.h5")))
        fluxes = np.array([files.read(k, 0).sum((1, 2)) for k in range(_CLUSTERS)])
        gap = np.median(np.load(scratch / "yt.npy").sum((2, 3)) / fluxes - 1, axis=0)
        yield (
            f"{cells} cells a cluster: Triaxis {ours}; yt {peer} "
            f"({peer.seconds / ours.seconds:.1f} x);"
            f" yt's median flux differs by {gap[0]:+.1%} (soft) and {gap[3]:+.1%} (y)"
        )


def with_yt(folder: str, scratch: str) -> None:
    import pyxsim
    import yt

    def hot(pfilter: object, data: dict) -> np.ndarray:
        thin, warm = data["gas", "density"].d < 5e-25, data["gas", "temperature"].d > 3e5
        return np.asarray(thin & warm & (data["PartType0", "StarFormationRate"] == 0))

    yt.add_particle_filter("hot", hot, filtered_type="gas", requires=["temperature", "density"])
    ds = yt.load(f"{folder}/snapdir_099/snap_099.0.hdf5")
    ds.add_particle_filter("hot")
    model = pyxsim.CIESourceModel(
        "apec", 0.4, 8.0, 1000, ("hot", "metallicity"), temperature_field=("hot", "temperature"),
        emission_measure_field=("hot", "emission_measure"), model_root=scratch, model_vers="3.1.3",
    )  # fmt: skip
    fields = [
        model.make_intensity_fields(ds, *band, redshift=0.05, no_doppler=True)[-1]
        for band in ((0.5, 1.2), (1.2, 2.0), (2.0, 7.0))
    ]
    with h5py.File(f"{folder}/groups_099/fof_subhalo_tab_099.0.hdf5") as file:
        centres = ds.arr(file["Group/GroupPos"][...], "code_length")
    width, images = ds.quan(8e3 * H, "code_length"), []
    for centre in centres:
        box = ds.region(centre, centre - width / 2, centre + width / 2)
        projection = ds.proj([*fields, ("gas", "szy")], "z", center=centre, data_source=box)
        buffer = projection.to_frb(width, 128, center=centre)
        xrays = [buffer[field].to_value("photons/s/cm**2/arcsec**2") for field in fields]
        images.append([*xrays, buffer["gas", "szy"].to_value("")])
    np.save(f"{scratch}/yt.npy", images)
