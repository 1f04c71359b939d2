"""Tables as people save them."""

import csv
import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from triaxis.errors import InputError

MAX_BYTES = 2 << 30

_FORMATS = {".ecsv": "ascii.ecsv", ".vot": "votable", ".votable": "votable", ".xml": "votable"}
_FORMATS |= dict.fromkeys([".fits", ".fit", ".fts"], "fits")
_MISSING = ["", "nan", "null", "none", "na", "n/a", "#n/a", "-", "--", "..."]
_SEPARATORS = "\t;,| "
_TITLE_LINES = 500


@lru_cache(4096)
def plain(name: object) -> str:
    """A column's name without case, punctuation or a bracketed unit. `z (phot)` stays `zphot`."""
    return re.sub(r"[(\[](deg|rad|h|hours|km/s|mag)[)\]]|[\W_]", "", str(name).lower())


def read_any_table(path: Path, anchors: Collection[str]) -> pd.DataFrame:
    """The header of a text file is its first line with a field among `anchors`.

    The index has each row's number, for messages, and `attrs["units"]` the units that are stated.
    """
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES >> 30} GB. Cut out your clusters' fields.")
        if suffix in _FORMATS:
            table = _read_with_astropy(path, _FORMATS[suffix])
        elif suffix in (".parquet", ".pq"):
            table = pd.read_parquet(path).pipe(_numbered)
        else:
            table = _read_text(path, anchors)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from error
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"{path} cannot be read as a table: {error}") from error
    stated = {c: m[1] for c in table if (m := re.search(r".[(\[](.*)[)\]]", str(c)))}
    table.attrs["units"] = stated | table.attrs.get("units", {})
    table.attrs["path"] = str(path)
    return table.dropna(how="all")


def find_column(table: pd.DataFrame, names: Iterable[str]) -> str | None:
    """The column with the first of `names` that the table has."""
    for name in names:
        found = [column for column in table if plain(column) == name]
        if len(found) > 1:
            exact = [column for column in found if column == name]
            if len(exact) != 1 or found.count(name) > 1:
                raise InputError(f"{table.attrs['path']} has {found}. Choose one with --columns.")
            found = exact
        if found:
            return str(found[0])
    return None


def numbers(table: pd.DataFrame, column: str) -> np.ndarray:
    """Missing values are NaN. Anything else that is no number is an error."""
    values = table[column]
    if (plain_values := plain_numbers(values)) is not None:
        return plain_values
    if not pd.api.types.is_numeric_dtype(values):
        values = pd.to_numeric(number_text(values), errors="coerce")
    if (bad := (values.isna() & table[column].notna()) | np.isinf(values.astype(float))).any():
        raise bad_cell(table, column, bad.idxmax(), "a number")
    return np.asarray(values.to_numpy(float, na_value=np.nan))


def plain_numbers(values: pd.Series) -> np.ndarray | None:
    """The usual case, which is much quicker to read."""
    try:
        converted = values.to_numpy(object, na_value=np.nan).astype(float)
    except (ValueError, TypeError):
        return None
    return None if np.isinf(converted).any() else converted


def number_text(values: pd.Series) -> pd.Series:
    """With a plain minus, and a point for a decimal comma. 1,234 could be a thousand."""
    text = values.astype("str").str.strip().str.replace("\N{MINUS SIGN}", "-")
    thousands = text.str.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?|[^,]*").all()
    return text if thousands else text.str.replace(",", ".")


def bad_cell(table: pd.DataFrame, column: str, row: int, expected: str) -> InputError:
    value = table.at[row, column]
    return InputError(f"{table.attrs['path']}, row {row}: {column} is {value!r}, not {expected}.")


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis(range(1, len(table) + 1))


def _read_with_astropy(path: Path, kind: str) -> pd.DataFrame:
    from astropy.table import Table  # slow to import

    stored = Table.read(path, format=kind)
    stored = stored[[name for name in stored.colnames if stored[name].ndim == 1]]
    stored.convert_bytestring_to_unicode()
    table = _numbered(stored.to_pandas())
    table.attrs["units"] = {n: str(c.unit) for n, c in stored.columns.items() if c.unit is not None}
    return table


def _read_text(path: Path, anchors: Collection[str]) -> pd.DataFrame:
    lines = path.read_text("utf-8-sig").splitlines(keepends=True)
    start, separator = _find_header(lines, anchors, path)
    if separator == " ":
        lines = [line.strip() + "\n" for line in lines]
    lines[start] = lines[start].lstrip("# ")
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    header, rows = [name.strip() for name in next(reader)], {}
    for cells in reader:
        if not any(cells) or cells[0].startswith("#") or cells == header:
            continue
        row = start + reader.line_num
        if any(cells[len(header) :]) or (len(cells) < len(header) and separator == " "):
            raise InputError(f"{path}, row {row}: {len(cells)} fields, under {len(header)} names.")
        filled = map(str.strip, (cells + [""] * len(header))[: len(header)])
        rows[row] = [None if cell.lower() in _MISSING else cell for cell in filled]
    table = pd.DataFrame(list(rows.values()), list(rows), header, object)
    return table.loc[:, table.columns != ""]


def _find_header(lines: list[str], anchors: Collection[str], path: Path) -> tuple[int, str]:
    """A title or a comment can mention a column too, so the line with most such fields wins."""
    best, found = (0, 0), None
    for number, line in enumerate(lines[:_TITLE_LINES]):
        for separator in _SEPARATORS:
            fields = [plain(field.strip('# "')) for field in line.split(separator)]
            rank = (len(set(fields) & set(anchors)), -line.startswith("#") - (separator == " "))
            if rank[0] and rank > best:
                best, found = rank, (number, separator)
        if best >= (2, 0):
            break
    if not found:
        raise InputError(f"{path} has no header line with columns such as ra and dec.")
    return found
