"""The time and evaluations of one output, handed out stage by stage to constructions and searches."""

import math
from collections.abc import Callable
from time import monotonic

from gomea.core.budget import Budget
from gomea.core.limits import Limits, Stop, StopReason

_EVALUATIONS_PER_STEP = 100  # a step of a construction takes about as long as that many
_FEWEST_STEPS = 2000


class StageBudgets:
    """Seconds are on the wall clock. With evaluations alone no clock has a say, so a seed fixes the result."""

    def __init__(self, seconds: float | None, evaluations: int | None, interrupted: Callable[[], bool]) -> None:
        self._deadline = None if seconds is None else monotonic() + seconds
        self._evaluations = evaluations  # those that are left
        self._interrupted = interrupted

    @property
    def exhausted(self) -> bool:
        late = self._deadline is not None and monotonic() >= self._deadline
        return late or self._evaluations == 0 or self._interrupted()

    def leave_at_most(self, evaluations: int) -> None:
        self._evaluations = min(evaluations, 2**62 if self._evaluations is None else self._evaluations)

    def for_search(self, share: float, optimum: float = math.inf) -> Budget:
        """A budget with a share of what is left. Give it to `deduct` afterwards."""
        evaluations = None if self._evaluations is None else max(1, int(share * self._evaluations))
        return self._budget(self._seconds(share), evaluations, optimum)

    def deduct(self, budget: Budget) -> None:
        if self._evaluations is not None:
            self._evaluations = max(0, self._evaluations - budget.evaluations)

    def for_construction(self, share: float) -> Budget:
        """A budget whose evaluations are the steps of a construction. They are not deducted."""
        return self._budget(self._seconds(share), self._steps(share))

    def for_fast_pass(self, seconds: float) -> Budget:
        """That much CPU time, even if less is left, so that a very short limit still gives a good first formula."""
        if self._interrupted():
            return Budget(Limits(evaluations=1))
        return Budget(
            Limits(seconds=self._deadline and seconds, evaluations=self._steps(0)), progress=self._stop_if_asked
        )

    def for_only_method(self) -> Budget:
        """For a construction that no quicker one can stand in for: half of what is left, but never very little."""
        seconds, steps = self._seconds(0.5), self._steps(0.5)
        limits = Limits(seconds=seconds and max(seconds, 1), evaluations=steps and max(steps, 10 * _FEWEST_STEPS))
        return Budget(limits, progress=self._stop_if_asked)

    def _steps(self, share: float) -> int | None:
        if self._evaluations is None:
            return None
        return max(int(share * self._evaluations) // _EVALUATIONS_PER_STEP, _FEWEST_STEPS)

    def _seconds(self, share: float) -> float | None:
        return None if self._deadline is None else max(1e-4, share * (self._deadline - monotonic()))

    def _budget(self, seconds: float | None, evaluations: int | None, optimum: float = math.inf) -> Budget:
        return Budget(Limits(seconds=seconds, evaluations=evaluations), optimum, self._stop_if_asked, clock=monotonic)

    def _stop_if_asked(self, *_: float) -> None:
        if self._interrupted():
            raise Stop(StopReason.INTERRUPTED)
