"""What a report costs, on made-up results."""

import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.measurement import Measurement

_POINTS = 10  # of each trace
_LIMIT = 10**7


def measure() -> Iterator[Measurement]:
    for algorithms, sizes, seeds in (2, 12, 30), (10, 10, 100), (10, 10, 1000):
        runs = algorithms * sizes * seeds
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            _write_results(folder, algorithms, sizes, seeds)
            start = time.perf_counter()
            subprocess.run([sys.executable, "-m", "gomea", "report", folder], check=True, capture_output=True)
            yield Measurement(f"gomea-batch report of {runs:,} runs", time.perf_counter() - start, "s")


def _write_results(folder: Path, algorithms: int, sizes: int, seeds: int) -> None:
    rng = np.random.default_rng(1)
    key = ["problem", "size", "algorithm", "seed"]
    with (folder / "runs.csv").open("w", newline="") as runs, (folder / "traces.csv").open("w", newline="") as traces:
        rows, points = csv.writer(runs), csv.writer(traces)
        rows.writerow([*key, "solved", "evaluations", "seconds", "nodes"])
        points.writerow([*key, "evaluations", "seconds", "fitness"])
        for size, algorithm, seed in product(range(3, 3 + sizes), range(algorithms), range(seeds)):
            spent = min(_LIMIT, _POINTS + int(rng.exponential(100 * (1.5 + algorithm / 8) ** size)))
            run = ["made-up", size, f"algorithm {algorithm}", seed]
            rows.writerow([*run, spent < _LIMIT, spent, spent / 1e6, rng.integers(size, 9 * size)])
            steps = (1 + (spent - 1) * point**3 // (_POINTS - 1) ** 3 for point in range(_POINTS))
            points.writerows([*run, step, step / 1e6, fitness] for fitness, step in enumerate(steps))
