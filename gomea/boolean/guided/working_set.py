"""A search on a large table sees a working set of its cases, which grows by those that its formulas get wrong."""

from collections.abc import Sequence
from math import log2

import numpy as np
from numpy.typing import NDArray

from gomea.boolean.cases import Cases, Words, count_ones, output_of, pack, unpack
from gomea.boolean.guided.graph import FormulaGraph
from gomea.boolean.guided.lowering import write
from gomea.boolean.guided.polynomial import FITTED_CASES
from gomea.boolean.proof import MOST_NODES, Mistakes, Proof
from gomea.core.budget import Budget
from gomea.core.program import Program
from gomea.core.rng import Rng

Rows = tuple[NDArray[np.bool_], NDArray[np.bool_]]  # a row of inputs per case, and the wanted outputs
CASES_PER_LITERAL = 64  # that a working set needs to hold a given formula in shape
GROWTH = 0.5  # of the working set, at each extension
WORTHWHILE = 16  # a working set must be this many times smaller than its table
SCREENING_CASES = 1 << 16
ONES_SHARES = (1 / 2, 1 / 4, 3 / 4, 1 / 8, 7 / 8, 1 / 16, 15 / 16, 1 / 32)  # of the inputs, in the cases of a restart
MEMORISED = 1 / 4  # A formula that fits the working set but misses this share of other cases has learned it by heart.
RESTART_GROWTH = 8
FIRST_DIAGRAM_NODES = 1 << 18
NODE_WORK = 500  # of making a node of a diagram
PATIENCE = 32  # A run does this many times the work of a failed proof before its diagrams get twice the room.
MOST_PROVED_COUNTEREXAMPLES = 256  # at a time; they are slow to draw
SURELY_SMALL = 16  # literals, whose diagram cannot be large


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


class ProvenWorkingSet(WorkingSet):
    """For a problem with a specification instead of a table: random cases, and counterexamples to formulas.

    Other random cases screen a formula before a proof, because the decision diagram of a badly wrong one can be huge.
    """

    _most_random_cases = 1 << 16  # With more, counterexamples teach faster than a restart.

    def __init__(
        self, graph: FormulaGraph, rng: Rng, budget: Budget, specification: Program, inputs: int, size: float
    ) -> None:
        self._graph, self._budget, self._specification, self._inputs = graph, budget, specification, inputs
        self._generator = np.random.default_rng(rng.bits())
        self._proof: Proof | None = None
        self._most_nodes = FIRST_DIAGRAM_NODES
        self._mistakes: Mistakes | None = None
        self._table = self._random_cases(SCREENING_CASES)
        self._wrong = self._table.care
        self._random, self._batches, self._size = self._random_cases(int(size)), [], size

    @property
    def whole(self) -> bool:
        return False

    @property
    def sample(self) -> Cases:
        parts = [self._random, super().sample] if self._batches else [self._random]
        inputs, target, care = zip(*((part.inputs, part.target, part.care) for part in parts), strict=True)
        return Cases(np.hstack(inputs), np.hstack(target), np.hstack(care))

    def start_over(self) -> None:
        """Replaces the cases by many more random ones, most of them with far more zeros than ones or the reverse.

        Among those, a rule with many conditions applies often enough to stand out.
        """
        self._random = self._random_cases(RESTART_GROWTH * self._random.count, ONES_SHARES)
        self._batches, self._size = [], self._random.count

    def errors(self, edge: int) -> int | None:
        self._mistakes = None
        if super().errors(edge) and self._graph.cost(edge) > SURELY_SMALL:
            return None
        try:
            self._proof = self._proof or Proof(self._specification, self._inputs, self._most_nodes, self._budget)
            self._mistakes = self._proof.compare(write(self._graph, edge))
        except MemoryError:  # By the next try the formula is tidier, and there may be more room.
            self._make_room()
            return None
        return self._mistakes.count

    def _make_room(self) -> None:
        """No limit can stop one operation on diagrams, so a formula's diagram may grow only with the run's work."""
        self._budget.spend(NODE_WORK * self._most_nodes)
        specification_fitted = self._proof is not None
        if not specification_fitted or self._budget.work > PATIENCE * NODE_WORK * self._most_nodes:
            self._most_nodes = min(2 * self._most_nodes, MOST_NODES)
        self._proof = None

    def extend(self) -> None:
        super().extend()
        if self._mistakes is None:  # The formula will now fit these screening cases, so they can tell no more.
            self._table = self._random_cases(SCREENING_CASES)

    def _counterexamples(self, count: int) -> Rows:
        if self._mistakes is not None:
            return self._mistakes.draw(min(count, MOST_PROVED_COUNTEREXAMPLES), self._generator)
        return (
            super()._counterexamples(count)
            if self._wrong.any()
            else self._draw(self._table.care, min(count, MOST_PROVED_COUNTEREXAMPLES))
        )

    def _random_cases(self, count: int, shares: Sequence[float] = (1 / 2,)) -> Cases:
        """Word by word, the inputs are 1 with each of these chances in turn."""
        shape = self._inputs, -(-count // (64 * len(shares)))
        blocks = []
        for share in shares:
            halvings = round(-log2(min(share, 1 - share)))
            rare = np.bitwise_and.reduce(self._generator.integers(2**64, size=(halvings, *shape), dtype=np.uint64))
            blocks.append(rare if share <= 1 / 2 else ~rare)
        rows = np.stack(blocks, axis=2).reshape(self._inputs, -1)
        self._budget.spend(10 * rows.size)
        return Cases(rows, output_of(self._specification, rows, self._budget), ~np.zeros_like(rows[0]))
