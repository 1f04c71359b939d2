"""A digest of a script and all of Triaxis that it imports, so that edits rerun the right rules."""

import ast
import hashlib
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent.parent


def fingerprint(script: Path) -> str:
    """Comments and layout do not count."""
    digest = hashlib.sha256()
    for path in sorted(dependencies(script)):
        digest.update(_parse(path)[0].encode())
    return digest.hexdigest()[:16]


def dependencies(script: Path) -> set[Path]:
    found, waiting = set(), [script]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _parse(path)[1]
    return found


@cache
def _parse(path: Path) -> tuple[str, list[Path]]:
    tree, names = ast.parse(path.read_bytes()), []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    files = (_ROOT / f"{n.replace('.', '/')}.py" for n in names)
    return ast.unparse(tree), [file for file in files if file.is_file()]
