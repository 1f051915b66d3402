"""The part of a time limit that is kept for finishing the front, and for what the caller then does with it."""

from itertools import pairwise
from math import pow
from time import thread_time

from gomea.regression.annealing.finishing import Finisher
from gomea.regression.annealing.islands import Candidate
from gomea.regression.annealing.planner import Planner

_GROWTH = 1.3  # Finishing a formula takes time in proportion to its nodes to this power.
_MARGIN = 1.2
_LINE_NODES = 35  # The comparison with a straight line takes about as long as finishing a formula of this size.
_MEASURED_CYCLES = 2, 16  # early enough for a short search, and again once formulas are large
_ALWAYS_ALLOWED = 0.25  # seconds


class TimeReserve:
    """It takes at most half of `limit` seconds. A front that would need more is thinned."""

    def __init__(self, planner: Planner, finisher: Finisher, limit: float, callers_seconds_per_node: float) -> None:
        self._planner, self._finisher, self._callers_seconds_per_node = planner, finisher, callers_seconds_per_node
        self._most = max(limit / 2, _ALWAYS_ALLOWED)
        self._cycles = 0
        self._pace = 0.0  # the seconds that finishing takes, over nodes ** _GROWTH
        self.seconds = 0.0

    def update(self) -> None:
        """To be called after each cycle."""
        front = self._planner.front()
        self._cycles += 1
        if front and self._cycles in _MEASURED_CYCLES:
            began = thread_time()
            self._finisher.finish(front[-1].tree)
            self._pace = _MARGIN * (thread_time() - began) / front[-1].nodes ** _GROWTH
        self.seconds = min(self._seconds_for(front), self._most)

    def affordable_front(self) -> list[Candidate]:
        """Drops the formulas that gain least for their time, but not the smallest nor the most promising."""
        front, promising = self._planner.front(), self._planner.most_promising(1)
        while self._seconds_for(front) > self._most:
            worths = {
                each: (smaller.score - each.score) / self._seconds_for_one(each.nodes)
                for smaller, each in pairwise(front)
                if each not in promising
            }
            if not worths:
                break
            front.remove(min(worths, key=worths.__getitem__))
        return front

    def _seconds_for(self, front: list[Candidate]) -> float:
        return self._pace * pow(_LINE_NODES, _GROWTH) + sum(self._seconds_for_one(each.nodes) for each in front)

    def _seconds_for_one(self, nodes: int) -> float:
        return self._pace * pow(nodes, _GROWTH) + self._callers_seconds_per_node * nodes
