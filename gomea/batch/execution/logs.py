"""What a run logs of its generations, in a bounded size however long it lasts."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from gomea.algorithms.generation import Generation
from gomea.core.options import Flag, Options, option
from gomea.core.record import plain_number

MOST_GENERATIONS = 100  # per population
MOST_LINKAGE_MODELS = 4
MOST_LOCI = 63  # the top six levels of a binary tree
_T = TypeVar("_T")


@dataclass(frozen=True, kw_only=True)
class LogOptions(Options):
    """What runs record of their populations. The time that this takes is part of a run's seconds."""

    generations: bool = option(
        Flag(), "write each generation's best and mean fitness and diversity to generations.csv", False
    )
    linkage: bool = option(Flag(), "write which tree positions GP-GOMEA or eCGP links to linkage.jsonl", False)

    @property
    def wanted(self) -> bool:
        return self.generations or self.linkage


class _Thinned(Generic[_T]):
    """Of all items added, the first, the last and evenly spaced ones between. An item is made only if it is kept."""

    def __init__(self, most: int) -> None:
        self._kept: list[_T] = []
        self._most, self._stride, self._added = most, 1, 0

    def add(self, make: Callable[[], _T]) -> None:
        if self._added and (self._added - 1) % self._stride == 0:
            self._kept.append(self._make_last())
        if len(self._kept) == self._most:
            self._kept, self._stride = self._kept[::2], 2 * self._stride
        self._make_last: Callable[[], _T] = make
        self._added += 1

    @property
    def items(self) -> list[_T]:
        return [*self._kept, self._make_last()]


class GenerationLog:
    """The observer of one run."""

    def __init__(self, logs: LogOptions) -> None:
        self._logs = logs
        self._rows = defaultdict[int, _Thinned[tuple[Any, ...]]](lambda: _Thinned(MOST_GENERATIONS))
        self._models = defaultdict[int, _Thinned[dict[str, Any]]](lambda: _Thinned(MOST_LINKAGE_MODELS))
        self._best: dict[int, float] = {}  # by population

    def __call__(self, generation: Generation) -> None:
        index, fitness = generation.population, generation.fitness[np.isfinite(generation.fitness)]
        best, mean = (float(fitness.max()), float(fitness.mean())) if len(fitness) else (-math.inf, -math.inf)
        if self._logs.generations:
            size = len(generation.genotypes)
            diversity = len({genotype.tobytes() for genotype in generation.genotypes}) / size
            counts = index, size, generation.number, generation.evaluations
            self._rows[index].add(lambda: (*counts, *map(plain_number, (best, mean, diversity))))
        if self._logs.linkage and generation.subsets:
            self._best[index] = best
            self._models[index].add(_linkage_model(generation))

    def outcome(self) -> dict[str, Any]:
        """`generation_log` has the `GENERATION_COLUMNS`. `linkage_log` is of the population that got furthest."""
        found: dict[str, Any] = {}
        if self._rows:
            found["generation_log"] = [row for rows in self._rows.values() for row in rows.items]
        if self._best:
            found["linkage_log"] = self._models[max(self._best, key=lambda index: (self._best[index], index))].items
        return found


def _linkage_model(generation: Generation) -> Callable[[], dict[str, Any]]:
    """The function holds on to the subsets alone, since the whole generation may be large."""
    subsets, matrix = generation.subsets, generation.mutual_information
    corner = None if matrix is None else matrix[:MOST_LOCI, :MOST_LOCI].round(3)
    counts = {
        "population_index": generation.population,
        "generation": generation.number,
        "evaluations": generation.evaluations,
        "loci": len(generation.genotypes[0]),
    }

    def model() -> dict[str, Any]:
        cut = dict.fromkeys(tuple(int(locus) for locus in subset if locus < MOST_LOCI) for subset in subsets)
        information = None if corner is None else corner.tolist()
        return counts | {"subsets": [*filter(None, cut)], "mutual_information": information}

    return model
