"""What ends a run."""

from dataclasses import dataclass
from enum import StrEnum

from gomea.core.options import Integer, Number, Options, option

DEFAULT_SECONDS = 60.0


class StopReason(StrEnum):
    """Why a run ended. Each member is the text that result files have.

    >>> import gomea
    >>> print(gomea.solve(gomea.problem("order", size=50), limits=gomea.Limits(evaluations=10)).stop_reason)
    evaluations
    """

    SOLVED = "solved"
    EVALUATIONS = "evaluations"
    SECONDS = "seconds"
    MEMORY = "memory"
    GENERATIONS = "generations"
    CONVERGED = "converged"
    STRUCTURE = "structure"  # a tree got higher or larger than the search can represent, whatever the memory
    OBSERVER = "observer"
    INTERRUPTED = "interrupted"  # never that of a finished run
    ERROR = "error"


class Stop(BaseException):
    """Unwinds a search. It is no `Exception`, so that `except Exception` in users' code cannot swallow it."""

    def __init__(self, reason: StopReason) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True, kw_only=True)
class Limits(Options):
    """The first limit reached ends a run.

    Parameters:
        seconds: Of CPU time; 60 if `evaluations` is not given either.
        evaluations: Programs scored.
        memory_gb: Memory of the search, in units of 10^9 bytes.

    >>> import gomea
    >>> gomea.Limits(evaluations=1000)
    Limits(seconds=None, evaluations=1000, memory_gb=2.0)
    """

    seconds: float | None = option(
        Number(above=True), "the CPU time of one run", None, unset=f"{DEFAULT_SECONDS:g}, unless `evaluations` is given"
    )
    evaluations: int | None = option(
        Integer(1), "the number of programs that one run may score", None, unset="no limit"
    )
    memory_gb: float = option(Number(above=True), "the memory of one run's search, in units of 10^9 bytes", 2.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.seconds is None and self.evaluations is None:
            object.__setattr__(self, "seconds", DEFAULT_SECONDS)
