"""Stored files: written whole or not at all, each with a format version."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from triaxis.errors import InputError

FORMAT_VERSION = 1

PathLike = str | os.PathLike[str]


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block finishes."""
    final = Path(path)
    final.parent.mkdir(parents=True, exist_ok=True)
    scratch = final.with_name(f".{final.name}.partial")
    try:
        yield scratch
        scratch.replace(final)
    finally:
        scratch.unlink(missing_ok=True)


def check_version(metadata: Mapping[str, Any], path: PathLike) -> None:
    version = metadata.get("format_version")
    if version is None:
        raise InputError(f"{path} has no format version, so Triaxis did not write it.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this Triaxis reads up to "
            f"{FORMAT_VERSION}. Upgrade Triaxis."
        )


def write_json(path: PathLike, content: Mapping[str, Any]) -> None:
    with atomic(path) as scratch:
        scratch.write_text(json.dumps({"format_version": FORMAT_VERSION, **content}, indent=1))


def read_json(path: PathLike) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(Path(path).read_text())
    check_version(content, path)
    del content["format_version"]
    return content


def write_table(path: PathLike, table: pd.DataFrame, **metadata: Any) -> None:
    """Write parquet, with `metadata` as JSON under the schema's `triaxis` key."""
    arrow = pa.Table.from_pandas(table, preserve_index=False)
    text = json.dumps({"format_version": FORMAT_VERSION, **metadata})
    with atomic(path) as scratch:
        pq.write_table(arrow.replace_schema_metadata({"triaxis": text}), scratch)


def read_metadata(path: PathLike) -> dict[str, Any]:
    stored = pq.read_schema(path).metadata or {}
    metadata: dict[str, Any] = json.loads(stored.get(b"triaxis", "{}"))
    check_version(metadata, path)
    del metadata["format_version"]
    return metadata


def read_table(path: PathLike, **options: Any) -> pd.DataFrame:
    """Read parquet. `options` are those of `pyarrow.parquet.read_table`."""
    read_metadata(path)
    return pq.read_table(path, **options).to_pandas()


def read_tables(paths: Iterable[PathLike], **options: Any) -> pd.DataFrame:
    """Join the tables of several shards, some of which may be empty."""
    tables = [read_table(path, **options) for path in paths]
    return pd.concat([t for t in tables if len(t)] or tables[:1], ignore_index=True)


def write_csv(path: PathLike, table: pd.DataFrame) -> None:
    with atomic(path) as scratch:
        table.to_csv(scratch, index=False, float_format="%.6g")
