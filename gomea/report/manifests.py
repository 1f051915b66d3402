"""What the manifest of a result folder says about its runs: their settings, and the shard that it holds."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from gomea.core.errors import InputError
from gomea.core.record import MANIFEST_FILE, GroupKey
from gomea.report.runs import RunGroup, beside, runs_file

_encode = json.JSONEncoder(ensure_ascii=False).encode


class Units(NamedTuple):
    """What a problem's size and fitness count."""

    size: str = ""
    fitness: str = ""


class Settings(NamedTuple):
    """Of one algorithm on one instance. Each mapping gives options as a config would spell them."""

    problem: Mapping[str, str]
    algorithm: Mapping[str, str]
    limits: Mapping[str, str]
    units: Units


@dataclass
class Manifests:
    """The manifests of the folders in a report, merged."""

    settings: dict[GroupKey, Settings] = field(default_factory=dict)
    disputed: set[GroupKey] = field(default_factory=set)  # groups whose settings differ between folders
    shards: dict[int, set[int]] = field(default_factory=dict)  # by the number of shards, those that are here
    # For each group and number of shards, the runs that each shard is to make. A whole batch is shard 1 of 1.
    planned: dict[GroupKey, dict[int, dict[int, int]]] = field(default_factory=dict)

    def units(self, groups: Iterable[RunGroup]) -> Units:
        """Of the groups' problem; blank if no manifest has them."""
        return next((self.settings[group.key].units for group in groups if group.key in self.settings), Units())

    def planned_runs(self, key: GroupKey) -> int:
        return max(sum(shares.values()) for shares in self.planned[key].values())


def read_manifests(sources: Iterable[Path]) -> Manifests:
    manifests = Manifests()
    for path in filter(None, (beside(runs_file(source), MANIFEST_FILE) for source in sources)):
        try:
            _add(manifests, json.loads(path.read_bytes()))
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(f"{path} is not a batch's manifest; run the batch again, or move the file") from None
    return manifests


def _add(manifests: Manifests, manifest: dict[str, Any]) -> None:
    # Format 1 has no settings, and names the shard in each invocation.
    shard = manifest.get("shard", (manifest.get("invocations") or [{}])[-1].get("shard")) or "1/1"
    number, total = map(int, shard.split("/"))
    manifests.shards.setdefault(total, set()).add(number)
    for entry in manifest.get("settings", ()):
        key = GroupKey(entry["problem"], entry["size"], entry["algorithm"])
        manifests.planned.setdefault(key, {}).setdefault(total, {})[number] = int(entry["runs"])
        bisection = {f"bisection.{name}": value for name, value in (entry.get("bisection") or {}).items()}
        sections = entry["problem_settings"], entry["algorithm_settings"] | bisection, entry["limits"]
        problem, algorithm, limits = (_spelt(section) for section in sections)
        units = (str(entry.get(name) or "") for name in ("size_unit", "fitness_unit"))
        settings = Settings(problem, algorithm, limits, Units(*units))
        if manifests.settings.setdefault(key, settings) != settings:
            manifests.disputed.add(key)


def _spelt(options: Mapping[str, Any]) -> dict[str, str]:
    return {name: _encode(value) for name, value in options.items() if value is not None}
