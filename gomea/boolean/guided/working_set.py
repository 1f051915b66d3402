"""A search on a large table sees a working set of its cases, which grows by those that its formulas get wrong."""

import numpy as np
from numpy.typing import NDArray

from gomea.boolean.cases import Cases, Words, count_ones, pack, unpack
from gomea.boolean.guided.graph import FormulaGraph
from gomea.boolean.guided.polynomial import FITTED_CASES
from gomea.core.rng import Rng

Rows = tuple[NDArray[np.bool_], NDArray[np.bool_]]  # a row of inputs per case, and the wanted outputs
CASES_PER_LITERAL = 64  # that a working set needs to hold a given formula in shape
GROWTH = 0.5  # of the working set, at each extension
WORTHWHILE = 16  # a working set must be this many times smaller than its table
MEMORISED = 1 / 4  # A formula that fits the working set but misses this share of other cases has learned it by heart.


class WorkingSet:
    """Some cases of a table without contradictions, or all of them once using fewer saves little."""

    _most_random_cases = FITTED_CASES  # A table's exact counterexamples teach faster than any larger restart.

    def __init__(self, graph: FormulaGraph, rng: Rng, table: Cases, size: float) -> None:
        self._graph, self._table = graph, table
        self._wrong: Words = table.care
        self._batches: list[Rows] = []
        self._size = size
        if not self.whole:
            self._generator = np.random.default_rng(rng.bits())
            # Half of the first cases are false and half true, however rare either is.
            self._batches = [self._draw(side, int(size) // 2) for side in (table.target, table.target ^ table.care)]

    @property
    def whole(self) -> bool:
        return self._size * WORTHWHILE > self._table.count

    @property
    def cases(self) -> Cases:
        return self._table if self.whole else self.sample

    @property
    def sample(self) -> Cases:
        """The cases that were drawn, random ones first."""
        inputs, wanted = map(np.concatenate, zip(*self._batches, strict=True))
        return Cases(pack(inputs.T), pack(wanted), pack(np.ones_like(wanted)))

    @property
    def memorised(self) -> bool:
        """Whether the formula that `errors` last saw is so poor on new cases that the search should start over."""
        return count_ones(self._wrong) > MEMORISED * self._table.count and self._size < self._most_random_cases

    def start_over(self) -> None:
        """Replaces the cases by more random ones."""
        self._batches, self._size = [self._draw(self._table.care, FITTED_CASES)], FITTED_CASES

    def errors(self, edge: int) -> int | None:
        """The cases that an edge gets wrong among all there are, or None if they are too many to count."""
        self._wrong = self._graph.mistakes(edge, self._table)
        return count_ones(self._wrong)

    def extend(self) -> None:
        """Adds some of the wrong cases that `errors` last found."""
        self._batches.append(self._counterexamples(int(GROWTH * self._size)))
        self._size += len(self._batches[-1][1])

    def _counterexamples(self, count: int) -> Rows:
        return self._draw(self._wrong, count)

    def _draw(self, among: Words, count: int) -> Rows:
        """Random cases among some packed ones, without unpacking them all."""
        ends = np.bitwise_count(among).cumsum(dtype=np.int64)
        ranks = self._generator.choice(ends[-1], min(count, ends[-1]), replace=False, shuffle=False)
        words = np.searchsorted(ends, ranks, side="right")
        from_the_top = unpack(among[words, None], 64)[:, ::-1].cumsum(axis=1, dtype=np.uint8)
        masks = np.uint64(1 << 63) >> (from_the_top < (ends[words] - ranks)[:, None]).sum(axis=1, dtype=np.uint64)
        return (self._table.inputs[:, words] & masks).T != 0, (self._table.target[words] & masks) != 0
