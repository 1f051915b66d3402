"""Time to an exact solution, with no settings and with IEBL."""

from collections.abc import Iterator
from math import inf
from statistics import median

import gomea
from benchmarks.measurement import Measurement

AUTO = {
    "even-parity": (6, 14, 20, 32),
    "majority": (7, 11, 15, 21),
    "comparator": (8, 14, 20, 48),
    "multiplexer": (11, 20, 37, 70, 135, 264),
    "order": (32, 256),
    "trap": (4, 8, 128),
    "ku": (4, 6, 10),
}


def median_seconds(problem: gomea.Problem, algorithm: gomea.Algorithm, seeds: int, limit: float) -> float:
    """Failures rank last."""
    seconds = []
    for seed in range(1, seeds + 1):
        result = gomea.solve(problem, algorithm, gomea.Limits(seconds=limit), seed)
        seconds.append(result.seconds if result.solved else inf)
        if 2 * seconds.count(inf) > seeds:
            return inf
    return median(seconds)


def measure() -> Iterator[Measurement]:
    for name, sizes in AUTO.items():
        for size in sizes:
            seconds = median_seconds(
                gomea.problem(name, size=size), gomea.algorithm("auto"), 15 if size in sizes[:2] else 5, 60
            )
            yield Measurement(f"auto on {name} {size}", seconds, "s")
    for size in 10, 14, 18:
        seconds = median_seconds(gomea.problem("even-parity", size=size), gomea.algorithm("gp-gomea", iebl=True), 5, 60)
        yield Measurement(f"gp-gomea with IEBL on even-parity {size}", seconds, "s")
