"""Finding a snapshot's files by their names, without opening any."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from triaxis.errors import InputError

_CHUNK = r"_(\d{3,})(?:\.(\d+))?\.hdf5"
# The exact prefixes keep out look-alikes such as snapshot-prevmostboundonly and subhalo_prog.
_CATALOG = re.compile(rf"(?:fof_subhalo_tab|groups){_CHUNK}")
_SNAPSHOT = re.compile(rf"(?:snapshot|snap){_CHUNK}")
_FOLDER = re.compile(r"(?:groups|snapdir)_(\d{3,})")
_AHF = re.compile(r".*snap(?:shot)?_(\d+)\b.*\.AHF_halos")
_ANY_SNAPSHOT = re.compile(r"snap(?:shot)?_(\d+)(?:\.(\d+))?(?:\.hdf5)?")
_DEPTHS = ("", "*/", "*/*/", "*/*/*/")


@dataclass(frozen=True)
class Files:
    """The chunks of one output in numeric order. A catalogue may come without its snapshot.

    With AHF there is a catalogue per region, and the snapshots follow in the same order.
    """

    format: Literal["subfind", "ahf"]
    number: int
    catalog: tuple[Path, ...]
    snapshot: tuple[Path, ...]


def locate(path: str | Path, number: int | None = None) -> Files:
    """The files of output `number`, by default the last, under a simulation's folder."""
    folder = Path(path).expanduser()
    if not folder.is_dir():
        raise InputError(f"The simulation folder {folder} does not exist.")
    if (named := _FOLDER.fullmatch(folder.name)) and number in (None, int(named[1])):
        folder, number = folder.parent, int(named[1])
    if (folder / "output").is_dir():
        folder /= "output"
    numbers = _catalog_numbers(folder)
    if not numbers:
        return _locate_regions(folder, number)
    number = numbers[-1] if number is None else number
    catalog = _chunks(folder, "groups", _CATALOG, number)
    if not catalog:
        raise InputError(
            f"{folder} has no group catalogue for snapshot {number}. It has: "
            f"{', '.join(map(str, numbers))}."
        )
    return Files("subfind", number, catalog, _chunks(folder, "snapdir", _SNAPSHOT, number))


def region_of(snapshot: Path) -> str:
    return next(parent.name for parent in snapshot.parents if not _FOLDER.fullmatch(parent.name))


def _locate_regions(folder: Path, number: int | None) -> Files:
    """A region is a folder with a snapshot. Its catalogue lies there, or has it in its path."""

    def find(glob: str, pattern: re.Pattern[str]) -> dict[Path, re.Match[str]]:
        paths = (path for depth in _DEPTHS for path in folder.glob(depth + glob))
        return {path: match for path in paths if (match := pattern.fullmatch(path.name))}

    if not (catalogs := find("*.AHF_halos", _AHF)):
        raise InputError(
            f"{folder} holds no group catalogue: expected groups_NNN/fof_subhalo_tab_NNN.K.hdf5, "
            "or files like snap_NNN.z0.000.AHF_halos."
        )
    number = max(int(match[1]) for match in catalogs.values()) if number is None else number
    waiting = [path for path, match in catalogs.items() if int(match[1]) == number]
    regions: dict[str, dict[int, Path]] = {}
    for path, match in sorted(find("snap*", _ANY_SNAPSHOT).items()):
        if (
            int(match[1]) == number
            and regions.setdefault(region_of(path), {}).setdefault(int(match[2] or 0), path) != path
        ):
            raise InputError(
                f"{folder} has two snapshots of {region_of(path)}. Give one code's folder."
            )
    matched = []
    for name in regions:
        word = re.compile(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])")
        own = [p for p in waiting if len(regions) == 1 or word.search(str(p.relative_to(folder)))]
        if len(own) != 1:
            raise InputError(f"{name} has {len(own)} AHF catalogues of snapshot {number}, not one.")
        matched += own
    if not regions or (alone := set(waiting) - set(matched)):
        which = min(alone).name if regions else f"number {number}"
        raise InputError(f"{folder} has no snapshot for the AHF catalogue {which}.")
    chunks = (region[k] for region in regions.values() for k in sorted(region))
    return Files("ahf", number, tuple(matched), tuple(chunks))


def _catalog_numbers(folder: Path) -> list[int]:
    matches = (
        re.fullmatch(r"groups_(\d+)", entry.name) or _CATALOG.fullmatch(entry.name)
        for entry in folder.iterdir()
    )
    return sorted({int(match[1]) for match in matches if match})


def _chunks(folder: Path, prefix: str, pattern: re.Pattern[str], number: int) -> tuple[Path, ...]:
    subfolder = folder / f"{prefix}_{number:03d}"
    found = {
        int(match[2] or 0): entry
        for entry in (subfolder if subfolder.is_dir() else folder).iterdir()
        if (match := pattern.fullmatch(entry.name)) and int(match[1]) == number
    }
    if missing := sorted(set(range(max(found, default=-1))) - set(found)):
        raise missing_chunks(found[max(found)], missing)
    return tuple(found[k] for k in sorted(found))


def missing_chunks(sibling: Path, missing: list[int]) -> InputError:
    first = sibling.with_name(f"{sibling.name.split('.')[0]}.{missing[0]}.hdf5")
    more = f", and so are {len(missing) - 1} more chunks" if len(missing) > 1 else ""
    return InputError(f"{first} is missing{more}. Is the download complete?")
