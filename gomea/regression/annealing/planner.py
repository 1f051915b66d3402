"""Decides what each cycle of annealing works on, and takes in what it found."""

from collections import deque
from collections.abc import Sequence
from math import inf, log

from gomea.core.budget import Budget
from gomea.core.limits import StopReason
from gomea.core.program import Program
from gomea.core.rng import Rng
from gomea.regression.annealing.constants import with_best_scales
from gomea.regression.annealing.islands import Candidate, Cycle, Island, Regime
from gomea.regression.annealing.laws import law_islands
from gomea.regression.annealing.openings import power_laws, straight_line
from gomea.regression.annealing.sample import TrainingRows
from gomea.regression.annealing.trees import Tree, entries_of, pack, tree_of
from gomea.regression.annealing.tuner import EXACT_ERROR
from gomea.regression.models.simplification import simplified

LONGEST_CYCLE = 150_000  # evaluations
_MAIN = Regime(hot=3, cold=0.3, restart_chance=0.08, wander_chance=0)
_FIRST_ROWS, _MOST_ROWS = 1024, 4096
_FIRST_DOUBLING = 400_000  # evaluations; the next one comes four times as late
_LOWEST_PRICE, _HIGH_PRICE = 0.002, 0.1  # of a node, in log error
_LAW_PRICES = 0.02, 0.3
_LAW_CYCLE = 25_000  # evaluations, at most
_LEAP = 6  # the least gain in log error over all smaller formulas, for an exact formula to count as a law


def cycle_length(planned: int) -> int:
    """In evaluations. Cycles grow with the search, so that it need not know its limit."""
    return min(4000 + planned // 16, LONGEST_CYCLE)


class Planner:
    """The main island looks for the lowest error at each size, and holds the answer. Law islands feed it."""

    def __init__(self, rows: TrainingRows, operators: Sequence[str], max_nodes: int, budget: Budget, rng: Rng) -> None:
        self._rows, self._operators, self._budget, self._rng = rows, operators, budget, rng
        self.reason_to_skip: StopReason | None = None  # set if only a constant can be the answer
        if not rows.varies or max_nodes < 3:
            self.reason_to_skip = StopReason.CONVERGED if rows.varies else StopReason.SOLVED
        self._main = Island(rows.sample(_FIRST_ROWS), _MAIN, operators, max_nodes, budget)
        self._law_islands = law_islands(rows, operators, max_nodes, budget)
        self._starts = deque([tree_of(straight_line(self._main.sample, max(1, (max_nodes - 1) // 4)))])
        for program in power_laws(self._main.sample, operators):
            self.begin_from(program)

    def front(self) -> list[Candidate]:
        return self._main.front()

    def most_promising(self, count: int) -> list[Candidate]:
        """Those of the front that are likeliest to be recommended once they are finished."""
        return sorted(self.front(), key=lambda each: each.score + self._rows.node_price * each.nodes)[:count]

    @property
    def lowest_error(self) -> float:
        """The lowest error that is expected on new rows, as a share of a constant's."""
        return self._main.sample.error(min([0, *(candidate.score for candidate in self.front())]))

    @property
    def smallest_law(self) -> float:
        """The nodes of the smallest exact formula, unless smaller ones come close: then it is an approximation."""
        before = 0.0
        for nodes, score, _ in self.front():
            # A score includes what counts against the formula's shape, which stays below four times its size's price.
            if score < min(log(3 * EXACT_ERROR) + 4 * self._rows.node_price * nodes, before - _LEAP):
                return nodes
            before = score
        return inf

    def begin_from(self, program: Program, guessed: bool = False) -> Tree | None:
        """Queues a start, given in the search's units. None if it is a constant, too large, or perhaps undefined.

        The constants of a `guessed` start may be far off, so other scales are tried for them.
        """
        program = simplified(program, self._operators)
        entries = entries_of(program) if program.nodes <= self._main.max_nodes else None
        if entries is None or self._main.tuner.loss_of(tree := pack(entries)) == inf:
            return None
        if guessed:
            tree = with_best_scales(self._main.tuner, tree)
        self._starts.appendleft(tree)
        self._main.adopt(self._main, [Candidate(program.nodes, inf, tree)])
        return tree

    def plan(self, planned: int, most_evaluations: float) -> tuple[Island, Cycle]:
        """The next cycle, after `planned` evaluations."""
        self._grow_sample(planned)
        rng, front = self._rng, self.front()
        evaluations = int(min(cycle_length(planned), most_evaluations))
        depth = max(0, -front[-1].score) if front else 0
        if self._law_islands and not self._starts and rng.random() < _law_chance(depth, planned):
            island = self._law_islands[rng.integer(len(self._law_islands))]
            return island, island.plan(self._price_between(*_LAW_PRICES), min(evaluations, _LAW_CYCLE), rng)
        # Formulas that are much larger than the recommended one deserve little time.
        low = max(_LOWEST_PRICE, 0.3 * self._rows.node_price)
        price = self._price_between(low, max(3 * low, _HIGH_PRICE, depth / front[-1].nodes if front else 0))
        return self._main, self._main.plan(price, evaluations, rng, self._starts.popleft() if self._starts else None)

    def take_in(self, island: Island, found: list[Candidate]) -> None:
        better = island.keep(found)
        if island is not self._main:
            self._main.adopt(island, better)

    def _grow_sample(self, planned: int) -> None:
        old, rows = self._main, self._main.sample.rows
        if rows < min(self._rows.rows, _MOST_ROWS) and planned > _FIRST_DOUBLING * (rows // _FIRST_ROWS) ** 2:
            self._main = Island(self._rows.sample(2 * rows), _MAIN, self._operators, old.max_nodes, self._budget)
            self._main.adopt(old, old.front())

    def _price_between(self, low: float, high: float) -> float:
        """At random on a logarithmic scale, and rounded, since the last bit of a power differs between machines."""
        return float(f"{low * (high / low) ** self._rng.random():.3g}")


def _law_chance(depth: float, planned: int) -> float:
    """The share of cycles for the law islands, where `depth` is minus the lowest log error.

    The lower the error, the likelier a law. The share is smaller at first, while the main island still gains fast.
    """
    least, deep = (0.1, 7) if planned < 400_000 else (0.35, 4)
    return min(0.85, least + 0.12 * max(0, depth - deep))
