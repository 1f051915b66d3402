"""Traces in the file format of IOHprofiler, which IOHanalyzer and iohinspector read."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gomea.core.record import GroupKey
from gomea.report.folder import file_names
from gomea.report.logs import GroupLog
from gomea.report.runs import Floats, RunGroup, by

_FORMAT_VERSION = "0.3.5"


def export(groups: Sequence[RunGroup], traces: Mapping[GroupKey, GroupLog]) -> Iterator[tuple[str, str]]:
    """The path and text of each file: per algorithm and problem an index, and per size the points."""
    function_ids = {problem: number for number, problem in enumerate(by("problem", groups), 1)}
    folders = file_names(by("algorithm", groups))
    for algorithm, own in by("algorithm", (group for group in groups if group.key in traces)).items():
        for problem, sizes in by("problem", own).items():
            function, scenarios = function_ids[problem], []
            for group in sizes:
                dimension = group.size or 1
                path = f"data_f{function}/IOHprofiler_f{function}_DIM{dimension}.dat"
                points = _points(traces[group.key])
                scenarios.append(_with_list({"dimension": dimension, "path": path}, "runs", _outlines(points)))
                yield f"{folders[algorithm]}/{path}", "".join(map(_block, points.by_run()))
            index = _with_list(_index(function, problem, algorithm), "scenarios", scenarios)
            yield f"{folders[algorithm]}/IOHprofiler_f{function}.json", index


def _points(traces: GroupLog) -> GroupLog:
    """Rows of evaluations and fitness. Readers start a new run at each row for evaluation 1, so each has just one."""
    rows, starts = np.column_stack([np.floor(traces.rows[:, 0]), traces.rows[:, 2]]), traces.bounds[:-1]
    rows = np.insert(rows, starts, [1, -np.inf], axis=0)
    kept = np.append(rows[1:, 0] != rows[:-1, 0], True) | np.append(np.isinf(rows[1:, 1]), True)  # the last of equals
    rows = rows[kept]
    return GroupLog(rows, np.append(np.flatnonzero(rows[:, 0] == 1), len(rows)))


def _block(points: Floats) -> str:
    return ("evaluations raw_y\n" + "%d %r\n" * len(points)) % tuple(points.ravel().tolist())


def _outlines(points: GroupLog) -> Iterator[str]:
    """JSON for each run, with its length and where it first reached its best fitness."""
    (evaluations, fitness), starts = points.rows.T, points.bounds[:-1]
    best = np.maximum.reduceat(fitness, starts)
    is_best = fitness == np.repeat(best, np.diff(points.bounds))
    reached = np.minimum.reduceat(np.where(is_best, evaluations, np.inf), starts)
    outline = '{"instance": 1, "evals": %d, "best": {"evals": %d, "y": %r, "x": []}}'
    return map(outline.__mod__, zip(evaluations[points.bounds[1:] - 1], reached, best.tolist(), strict=True))


def _with_list(content: Mapping[str, Any], key: str, items: Iterable[str]) -> str:
    """JSON with one more key, whose items are JSON already. As objects, a million runs would take a gigabyte."""
    return f'{json.dumps(content)[:-1]}, "{key}": [{", ".join(items)}]}}'


def _index(function: int, problem: str, algorithm: str) -> dict[str, Any]:
    return {
        "version": _FORMAT_VERSION,
        "suite": "gomea-batch",
        "function_id": function,
        "function_name": problem,
        "maximization": True,
        "algorithm": {"name": algorithm, "info": ""},
        "attributes": ["evaluations", "raw_y"],
    }
