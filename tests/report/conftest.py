import csv

import numpy as np
import pytest

from gomea.report.runs import read_groups

DEFAULTS = {"problem": "parity", "size": 4, "algorithm": "a", "seed": 1, "solved": "true", "evaluations": 10}


@pytest.fixture
def write_runs(tmp_path):
    """Makes a result folder from rows that give only what differs from DEFAULTS; seeds count up."""

    def write(rows, name="results", traces=()):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        rows = [DEFAULTS | {"seed": seed} | row for seed, row in enumerate(rows, 1)]
        with open(folder / "runs.csv", "w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys([*DEFAULTS, *(key for row in rows for key in row)])))
            writer.writeheader()
            writer.writerows(rows)
        if traces:
            with open(folder / "traces.csv", "w", newline="", encoding="utf-8") as file:
                header = ["problem", "size", "algorithm", "seed", "evaluations", "seconds", "fitness"]
                csv.writer(file).writerows([header, *traces])
        return folder

    return write


@pytest.fixture
def groups_of(write_runs):
    return lambda rows: read_groups([write_runs(rows)])


@pytest.fixture
def traced_folder(write_runs):
    """Two algorithms on two sizes, with a limit of 400 evaluations that some runs reach."""
    rng = np.random.default_rng(1)
    rows, traces = [], []
    for size in 3, 4:
        for algorithm, mean in ("fast", 40), ("slow", 100):
            for seed in range(1, 13):
                needed = 5 + int(rng.exponential(mean * size))
                spent, solved = min(needed, 400), needed <= 400
                fitness = 2**size - (not solved)
                rows.append(
                    {"size": size, "algorithm": algorithm, "seed": seed, "solved": solved, "evaluations": spent}
                    | {"seconds": spent / 1000, "nodes": 7 + seed, "fitness": fitness, "optimum": 2**size}
                    | {"comparisons": 9 * spent * (algorithm == "fast")}
                )
                for evaluations, best in (1, 2), (3, 2**size - 1), (spent, fitness):
                    traces.append(["parity", size, algorithm, seed, evaluations, evaluations / 1000, best])
    return write_runs(rows, traces=traces)
