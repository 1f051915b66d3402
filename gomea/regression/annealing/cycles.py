"""Runs the cycles of annealing, on threads if there are several workers.

Results are used in the order in which the cycles were planned, and the next cycle is planned as soon as few enough
evaluations are pending. So each cycle sees the results of a fixed set of earlier ones, however many threads there are.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from math import inf
from typing import NamedTuple

from gomea.core.budget import Budget
from gomea.core.limits import Stop, StopReason
from gomea.regression.annealing.annealer import count_evaluations
from gomea.regression.annealing.islands import Candidate, Cycle, Island
from gomea.regression.annealing.planner import LONGEST_CYCLE, Planner, cycle_length

_FEWEST_AT_ONCE, _MOST_AT_ONCE = 4, 32  # cycles that are pending; the more, the older the results that they use
_MOST_AHEAD = _MOST_AT_ONCE * LONGEST_CYCLE
_POLL_SECONDS = 0.005
_POLL_WORK = 1 << 22  # makes a budget read its clock


class _Pending(NamedTuple):
    island: Island
    cycle: Cycle
    future: Future[tuple[list[Candidate], int]] | None  # None if it is to run in the calling thread


class CycleRunner:
    """`check` is called every few milliseconds, and may raise `Stop`."""

    def __init__(self, planner: Planner, budget: Budget, workers: int = 1, check: Callable[[], None] = lambda: None):
        self._planner, self._budget, self._check = planner, budget, check
        self._threads = ThreadPoolExecutor(min(workers, _MOST_AT_ONCE)) if workers > 1 else None
        self._pending: deque[_Pending] = deque()
        self._planned = 0  # evaluations
        self._reason: StopReason | None = None

    def run(self, after_cycle: Callable[[], None]) -> StopReason:
        """Runs cycles until the budget, `check` or an exact fit ends the search. The planner has what they found."""
        if self._planner.reason_to_skip is not None:
            return self._planner.reason_to_skip
        last = limit = self._budget.limits.evaluations or inf
        smallest_law = inf
        try:
            while self._budget.evaluations < last and self._reason is None:
                self._plan_ahead(last)
                self._finish_oldest()
                if (nodes := self._planner.smallest_law) < smallest_law:
                    # The first exact formula is seldom the smallest, so the search goes on: longer for a large one.
                    smallest_law, last = nodes, min(limit, int(1.3 * self._planned + nodes**4 + 10_000))
                after_cycle()
                self._poll()
        finally:
            self._reason = self._reason or (StopReason.SOLVED if smallest_law < inf else StopReason.EVALUATIONS)
            if self._threads is not None:
                self._threads.shutdown(cancel_futures=True)
        # These stops are not repeatable anyway, so the results of unfinished cycles can be used too.
        if self._reason in (StopReason.SECONDS, StopReason.INTERRUPTED):
            for island, cycle, future in self._pending:
                if future is not None and not future.cancelled():
                    self._take_in(island, cycle, *future.result())
        return self._reason

    def _plan_ahead(self, last: float) -> None:
        while self._planned < last:
            ahead = min(max(_FEWEST_AT_ONCE * cycle_length(self._planned), self._planned // 4), _MOST_AHEAD)
            if self._planned - self._budget.evaluations >= ahead:
                return
            island, cycle = self._planner.plan(self._planned, last - self._planned)
            future = self._threads.submit(island.anneal, cycle, self._stopping) if self._threads else None
            self._pending.append(_Pending(island, cycle, future))
            self._planned += cycle.evaluations

    def _finish_oldest(self) -> None:
        island, cycle, future = self._pending.popleft()
        while future is not None and wait([future], _POLL_SECONDS).not_done:
            self._poll()
        self._take_in(island, cycle, *(island.anneal(cycle, self._poll) if future is None else future.result()))

    def _take_in(self, island: Island, cycle: Cycle, found: list[Candidate], evaluations: int) -> None:
        count_evaluations(self._budget, evaluations)
        self._planned -= cycle.evaluations - evaluations  # A cycle whose start is refused makes fewer.
        self._planner.take_in(island, found)

    def _stopping(self) -> bool:
        return self._reason is not None

    def _poll(self) -> bool:
        try:
            self._budget.spend(_POLL_WORK)
            self._check()
        except Stop as stop:
            self._reason = self._reason or stop.reason
        return self._stopping()
