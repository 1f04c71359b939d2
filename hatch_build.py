"""Puts the workflow into the wheel, as triaxis/_workflow."""

from pathlib import Path
from shutil import copyfile, copytree, ignore_patterns
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WorkflowHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """It goes through a copy, since hatch puts no source file in two places."""
        self._scratch = TemporaryDirectory()
        if version == "editable":
            return
        root, copy = Path(self.root), Path(self._scratch.name)
        for folder in ("configs", "envs", "profiles", "rules", "slurm", "workflow"):
            copytree(root / folder, copy / folder, ignore=ignore_patterns("__pycache__"))
        for file in ("Snakefile", "config.yaml"):
            copyfile(root / file, copy / file)
        build_data["force_include"][str(copy)] = "triaxis/_workflow"
