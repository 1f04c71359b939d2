"""Small files in AtomDB's layout, with a known spectrum: free-free emission and one iron line."""

from pathlib import Path

import numpy as np
from astropy.io import fits
from astropy.table import Table

from triaxis.maps.emissivity import free_free_spectrum

LINE_KEV, LINE_CM3_S = 6.0, 2e-16


def write_atomdb(folder: Path, scale: float = 1.0) -> None:
    energy, temperatures = np.geomspace(0.01, 100, 400), np.geomspace(8.6e-4, 86, 51)
    parameters = fits.table_to_hdu(Table({"kT": temperatures}))
    line = Table({"element": [26], "lambda": [12.398419 / LINE_KEV], "epsilon": [LINE_CM3_S]})
    continua = [
        Table(
            {
                "Z": [1],
                "rmJ": [0],
                "N_Cont": [len(energy)],
                "E_Cont": [energy],
                "Continuum": [scale * free_free_spectrum(energy, kt)],
                "N_Pseudo": [2],
                "E_Pseudo": [energy[[0, -1]]],
                "Pseudo": [np.zeros(2)],
            }
        )
        for kt in temperatures
    ]
    for part, tables in (("coco", continua), ("line", [line] * len(temperatures))):
        file = fits.HDUList([fits.PrimaryHDU(), parameters, *map(fits.table_to_hdu, tables)])
        file.writeto(folder / f"apec_v3.1.3_{part}.fits")
