"""A table of clusters, whose columns are the options of `triaxis predict`."""

from pathlib import Path
from typing import Any

from triaxis.errors import InputError
from triaxis.observations import sky
from triaxis.observations.request import PATHS, Request
from triaxis.observations.tables import find_column, number_text, plain, read_any_table

_NAMES = {field: [plain(field)] for field in Request.model_fields} | sky.NAMES
_NAMES |= {
    "name": ["name", "cluster", "id"],
    "redshift": ["redshift", "z", "zcl", "clusterredshift"],
}
_TEXT = [*PATHS, "name", "columns"]


def read_cluster_list(path: Path) -> list[dict[str, Any]]:
    """The options in each row. Paths are relative to the table's folder."""
    table = read_any_table(path, [name for names in _NAMES.values() for name in names])
    found = {
        field: column for field, names in _NAMES.items() if (column := find_column(table, names))
    }
    if table.empty or not {"ra", "dec"} <= found.keys():
        raise InputError(f"{path} needs a row per cluster, with columns ra, dec and redshift.")
    columns = {f: table[c] if f in _TEXT else number_text(table[c]) for f, c in found.items()}
    rows: list[dict[str, Any]] = [{} for _ in range(len(table))]
    for field, values in columns.items():
        for row, value, known in zip(rows, values, values.notna(), strict=True):
            if known and value != "":
                row[field] = (
                    path.parent / Path(str(value)).expanduser() if field in PATHS else value
                )
    return rows
