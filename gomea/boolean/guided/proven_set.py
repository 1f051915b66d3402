"""The working set of a problem without a table: random cases, and counterexamples to the search's formulas."""

from collections.abc import Sequence
from math import log2

import numpy as np

from gomea.boolean.cases import Cases, Words, output_of, pack
from gomea.boolean.guided.graph import FormulaGraph
from gomea.boolean.guided.lowering import write
from gomea.boolean.guided.working_set import Rows, WorkingSet
from gomea.boolean.proof import MOST_NODES, Mistakes, Proof
from gomea.core.budget import Budget
from gomea.core.program import Program
from gomea.core.rng import Rng

SCREENING_CASES = 1 << 16
ONES_SHARES = (1 / 2, 1 / 4, 3 / 4, 1 / 8, 7 / 8, 1 / 16, 15 / 16, 1 / 32)  # of the inputs, in the cases of a restart
RESTART_GROWTH = 8
NEARBY_ORIGINS = 2048  # the latest counterexamples, from which nearby cases are made
FLIPPED_SHARE = 1 / 16  # of their inputs
FIRST_DIAGRAM_NODES = 1 << 18
QUICK_DIAGRAM_NODES = 1 << 21  # One operation on that many takes about a second.
NODE_WORK = 500  # of making a node of a diagram
PATIENCE = 8  # A run does this many times the work of a failed proof before its diagrams may outgrow the quick ones.
MOST_PROVED_COUNTEREXAMPLES = 256  # at a time; they are slow to draw
SURELY_SMALL = 16  # literals, whose diagram cannot be large


class ProvenWorkingSet(WorkingSet):
    """Other cases screen a formula before a proof, because the decision diagram of a badly wrong one can be huge."""

    _most_random_cases = 1 << 16  # With more, counterexamples teach faster than a restart.

    def __init__(
        self, graph: FormulaGraph, rng: Rng, budget: Budget, specification: Program, inputs: int, size: float
    ) -> None:
        self._graph, self._budget, self._specification, self._inputs = graph, budget, specification, inputs
        self._generator = np.random.default_rng(rng.bits())
        self._proof: Proof | None = None
        self._most_nodes = FIRST_DIAGRAM_NODES
        self._mistakes: Mistakes | None = None
        self._table = self._labelled(self._random_inputs(SCREENING_CASES))
        self._wrong = self._table.care
        self._random, self._batches, self._size = self._labelled(self._random_inputs(int(size))), [], size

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
        self._random = self._labelled(self._random_inputs(RESTART_GROWTH * self._random.count, ONES_SHARES))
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

    def extend(self) -> None:
        """The formula will now fit the screening cases that it got wrong, so those are replaced."""
        super().extend()
        if self._most_nodes > FIRST_DIAGRAM_NODES:
            # A proof has failed, so the formula has mistakes that are too rare for random cases to show.
            self._table = self._labelled(np.hstack([self._random_inputs(SCREENING_CASES), self._nearby_inputs()]))
        elif self._mistakes is None:
            self._table = self._labelled(self._random_inputs(SCREENING_CASES))

    def _make_room(self) -> None:
        """No time limit can stop one operation on diagrams, so slow ones are allowed only late in a run."""
        self._budget.spend(NODE_WORK * self._most_nodes)
        needed = self._proof is None  # by the specification itself
        late = self._budget.work > PATIENCE * NODE_WORK * self._most_nodes
        if needed or late or self._most_nodes < QUICK_DIAGRAM_NODES:
            self._most_nodes = min(2 * self._most_nodes, MOST_NODES)
        self._proof = None

    def _counterexamples(self, count: int) -> Rows:
        if self._mistakes is not None:
            return self._mistakes.draw(min(count, MOST_PROVED_COUNTEREXAMPLES), self._generator)
        return (
            super()._counterexamples(count)
            if self._wrong.any()
            else self._draw(self._table.care, min(count, MOST_PROVED_COUNTEREXAMPLES))
        )

    def _nearby_inputs(self) -> Words:
        """Counterexamples with a few inputs flipped. A formula's other mistakes tend to lie there."""
        origins = pack(np.concatenate([inputs for inputs, _ in self._batches])[-NEARBY_ORIGINS:].T)
        flips = self._random_inputs(SCREENING_CASES, [FLIPPED_SHARE])
        return flips ^ origins[:, np.arange(flips.shape[1]) % origins.shape[1]]

    def _random_inputs(self, count: int, shares: Sequence[float] = (1 / 2,)) -> Words:
        """Word by word, the inputs are 1 with each of these chances in turn."""
        shape = self._inputs, -(-count // (64 * len(shares)))
        blocks = []
        for share in shares:
            halvings = round(-log2(min(share, 1 - share)))
            rare = np.bitwise_and.reduce(self._generator.integers(2**64, size=(halvings, *shape), dtype=np.uint64))
            blocks.append(rare if share <= 1 / 2 else ~rare)
        return np.stack(blocks, axis=2).reshape(self._inputs, -1)

    def _labelled(self, inputs: Words) -> Cases:
        self._budget.spend(10 * inputs.size)
        return Cases(inputs, output_of(self._specification, inputs, self._budget), ~np.zeros_like(inputs[0]))
