"""The search for formulas that `fit` and the estimators call."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import inf
from time import monotonic
from typing import Literal, NamedTuple

from gomea.core.budget import Budget
from gomea.core.errors import InputError
from gomea.core.limits import Limits, Stop, StopReason
from gomea.core.rng import Rng
from gomea.regression.annealing.cycles import CycleRunner
from gomea.regression.annealing.finishing import Finisher
from gomea.regression.annealing.planner import Planner
from gomea.regression.annealing.reserve import TimeReserve
from gomea.regression.annealing.sample import TrainingRows
from gomea.regression.models.model import Floats, Model
from gomea.regression.models.notation import MOST_NODES
from gomea.regression.models.operators import DEFAULT_OPERATORS, chosen_operators

Loss = Literal["squared", "logistic"]
DEFAULT_SECONDS = 10.0


class SearchProgress(NamedTuple):
    evaluations: int
    seconds: float
    error: float  # the lowest so far
    nodes: int  # of the model with that error


@dataclass(frozen=True)
class Findings:
    """What a search found."""

    front: tuple[Model, ...]  # smallest first, each with a lower error than the one before
    errors: tuple[float, ...]  # on the training rows, as a share of a constant's: 1 - R² for the squared loss
    chosen: int  # the index of the recommended model
    beats_line: bool  # whether that model is expected to predict new rows better than a linear model of all inputs
    stop_reason: StopReason  # SOLVED after an exact fit, INTERRUPTED after Ctrl-C
    evaluations: int
    seconds: float
    tuned_starts: tuple[Model | None, ...] = ()  # None for a constant, or one too large or undefined near the data


def find_models(
    inputs: Floats,
    target: Floats,
    *,
    weights: Floats | None = None,
    loss: Loss = "squared",
    operators: str | Iterable[str] = DEFAULT_OPERATORS,
    max_nodes: int = 50,
    seconds: float | None = None,
    seconds_per_node: float = 0,
    evaluations: int | None = None,
    seed: int = 0,
    workers: int = 1,
    starts: Sequence[Model] = (),
    progress: Callable[[SearchProgress], None] | None = None,
    interrupted: Callable[[], bool] | None = None,
) -> Findings:
    """The best model of each size for finite `inputs` (rows by columns) and `target`, and the one to recommend.

    For the logistic loss the target is 0 or 1, and a model gives the log-odds. `weights` are positive. `seconds` are
    on the wall clock; without them, `seed` and `evaluations` fix the result for any number of `workers` (threads).
    Of `seconds`, it leaves the caller `seconds_per_node` for each node of the front.
    After Ctrl-C, or once `interrupted()` is true, it returns the best so far.
    """
    began, operators = monotonic(), chosen_operators(operators)
    if not 1 <= max_nodes <= MOST_NODES:
        raise InputError(f"max_nodes cannot be {max_nodes!r}; allowed: a whole number from 1 to {MOST_NODES}")
    seconds = DEFAULT_SECONDS if seconds is None and evaluations is None else seconds
    time_limit, rng = inf if seconds is None else seconds, Rng(seed)
    rows = TrainingRows(inputs, target, weights, loss == "logistic", rng.bits())

    def report(evaluations: int, seconds: float, _: float) -> None:
        if progress is not None:
            nodes = max([1, *(candidate.nodes for candidate in planner.front())])
            progress(SearchProgress(evaluations, seconds, planner.lowest_error, nodes))

    def check() -> None:
        if interrupted is not None and interrupted():
            raise Stop(StopReason.INTERRUPTED)
        if monotonic() - began + reserve.seconds >= time_limit:
            raise Stop(StopReason.SECONDS)

    # Memory follows from the limits on the sample, so the budget need not bound it.
    budget = Budget(Limits(seconds=seconds, evaluations=evaluations, memory_gb=1e3), progress=report, clock=monotonic)
    planner, finisher = Planner(rows, operators, max_nodes, budget, rng), Finisher(rows, operators, max_nodes, budget)
    trees = [planner.begin_from(rows.in_search_units(start.program), guessed=True) for start in starts]
    tuned_starts = [finisher.finish(tree) if tree else None for tree in trees]
    reserve = TimeReserve(planner, finisher, time_limit, seconds_per_node)
    try:
        reason = CycleRunner(planner, budget, workers, check).run(reserve.update if seconds else lambda: None)
    except KeyboardInterrupt:
        reason = StopReason.INTERRUPTED

    front = finisher.front(candidate.tree for candidate in reserve.affordable_front())
    chosen = min(front, key=finisher.description_length)
    return Findings(
        front=tuple(each.model for each in front),
        errors=tuple(each.error for each in front),
        chosen=front.index(chosen),
        beats_line=bool(chosen.model.columns) and finisher.beats_line(chosen),
        stop_reason=reason,
        evaluations=budget.evaluations,
        seconds=monotonic() - began,
        tuned_starts=tuple(each.model if each else None for each in tuned_starts),
    )
