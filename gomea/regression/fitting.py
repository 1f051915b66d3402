"""From rows to a front of formulas with their accuracy. The command and the estimators share it."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from gomea.core.command import SearchOptions
from gomea.core.errors import InputError
from gomea.core.limits import StopReason
from gomea.core.options import Integer, Subset, option
from gomea.regression import DEFAULT_NODES, NODES_PER_CLASS
from gomea.regression.accuracy import Accuracy, Scorer, loss
from gomea.regression.annealing.search import Findings, SearchProgress, find_models
from gomea.regression.classification import ClassModel
from gomea.regression.data.dataset import Observations
from gomea.regression.data.redundancy import redundant_inputs
from gomea.regression.models.model import Model
from gomea.regression.models.notation import MOST_NODES
from gomea.regression.models.operators import DEFAULT_OPERATORS, OPERATORS, chosen_operators
from gomea.regression.multiclass import joined
from gomea.regression.preparation import distinct_rows, renumbered
from gomea.regression.refitting import refitted

# What follows the search is set aside from the time limit.
_SCORING_SECONDS = 2.5e-9  # for one node on one row
_JOINING_SECONDS_PER_CLASS = 0.05
_JOINED_NODES_PER_CLASS = 120  # about as many as the whole front of joined models has
_SPARE_NODES = 5  # beyond its share for the formula of a class, since joining the formulas drops terms


@dataclass(frozen=True, kw_only=True)
class FitOptions(SearchOptions):
    max_nodes: int | None = option(Integer(1), "the most operators, inputs and constants in a model", None)
    operators: tuple[str, ...] = option(Subset(*OPERATORS), "the operators that formulas may use", DEFAULT_OPERATORS)

    def __post_init__(self) -> None:
        if isinstance(self.operators, str | list | tuple):
            chosen_operators(self.operators)  # its message suggests the nearest name
        super().__post_init__()

    def node_limit(self, formulas: int) -> int:
        """For a model of that many formulas."""
        limit = self.max_nodes or max(DEFAULT_NODES, NODES_PER_CLASS * formulas)
        if not formulas <= limit <= formulas * MOST_NODES:
            each = f" for each of the {formulas} classes" * (formulas > 1)
            raise InputError(f"max_nodes cannot be {limit}; allowed: from 1 to {MOST_NODES}{each}")
        return limit


class Start(NamedTuple):
    model: Model
    of_class: int | None = None  # the class whose formula it is, if it is not for all
    guessed: bool = True  # by the user, who wants to see it tuned even if the search does better


@dataclass(frozen=True)
class ScoredModel:
    model: Model | ClassModel
    training: Accuracy
    test: Accuracy | None

    @property
    def formulas(self) -> tuple[Model, ...]:
        return (self.model,) if isinstance(self.model, Model) else self.model.scores

    def record(self, names: Sequence[str]) -> dict[str, Any]:
        """An item of `front` in JSON and of `front_`. More than two classes have a list of formulas."""
        formulas, expressions = zip(*((item.formula(names), item.expression) for item in self.formulas), strict=True)
        return {
            "nodes": self.model.nodes,
            "formula": list(formulas) if formulas[1:] else formulas[0],
            "expression": list(expressions) if expressions[1:] else expressions[0],
            **{f"train_{name}": value for name, value in self.training.items()},
            **{f"test_{name}": value for name, value in (self.test or {}).items()},
        }


@dataclass(frozen=True)
class Fit:
    front: tuple[ScoredModel, ...]  # smallest first, each more accurate on the training rows than the one before
    chosen: int
    beats_line: bool  # whether the recommended model is expected to predict new rows better than a linear one
    stop_reason: StopReason
    evaluations: int
    seconds: float
    options: FitOptions
    unused_starts: tuple[Model, ...] = ()  # too large, perhaps undefined near the data, or no better than a constant
    guesses: tuple[ScoredModel, ...] = ()  # with their constants tuned

    @property
    def recommended(self) -> ScoredModel:
        return self.front[self.chosen]

    @property
    def beats_mean(self) -> bool:
        return bool(self.recommended.model.columns)


def fit_formulas(
    training: Observations,
    classes: int,
    options: FitOptions,
    starts: Sequence[Start] = (),
    test: Observations | None = None,
    interrupted: Callable[[], bool] = lambda: False,
    progress: Callable[[float, SearchProgress], None] = lambda share, state: None,
) -> Fit:
    """`classes` is 0 for a quantity. `test` is only scored. `progress` gets the share done and the search's state."""
    began = monotonic()
    searches = classes if classes > 2 else 1
    max_nodes = options.node_limit(searches)
    needless = redundant_inputs(training.inputs).keys() - {column for start in starts for column in start.model.columns}
    kept = [at for at in range(training.inputs.shape[1]) if at not in needless] or [0]
    rows = distinct_rows(training, kept)
    # The search numbers only the inputs that are kept.
    inward, outward = {column: at for at, column in enumerate(kept)}, dict(enumerate(kept))
    starts = [start._replace(model=renumbered(start.model, inward)) for start in starts]
    on_training, on_test = Scorer(training, bool(classes)), Scorer(test, bool(classes)) if test else None
    seconds_per_node = _SCORING_SECONDS * (len(training.target) + (0 if test is None else len(test.target)))
    deadline = None if options.seconds is None else began + options.seconds
    if deadline is not None and classes > 2:  # Only the joined models are scored, not each search's front.
        afterwards = classes * (_JOINING_SECONDS_PER_CLASS + _JOINED_NODES_PER_CLASS * seconds_per_node)
        deadline, seconds_per_node = max(deadline - afterwards, (began + deadline) / 2), 0
    findings, tuned = _searched(rows, classes, options, starts, deadline, seconds_per_node, interrupted, progress)

    models: Sequence[Model | ClassModel]
    if classes > 2:
        formulas = [found.front[found.chosen] for found in findings]
        models, chosen, beats_line = joined(formulas, rows, max_nodes, options.operators)
    else:
        [found] = findings
        models, chosen, beats_line = found.front, found.chosen, found.beats_line

    def scored(model: Model | ClassModel) -> ScoredModel:
        formulas = [model] if isinstance(model, Model) else list(model.scores)
        if classes:
            model = ClassModel(tuple(renumbered(formula, outward) for formula in formulas))
        else:
            model = renumbered(refitted(formulas[0], rows, options.operators), outward)
        return ScoredModel(model, on_training.accuracy(model), on_test.accuracy(model) if on_test else None)

    with ThreadPoolExecutor(options.workers) as threads:
        front, chosen = _undominated(list(threads.map(scored, models)), chosen)
    reasons = [found.stop_reason for found in findings]
    guesses = [start for start in starts if start.guessed]
    return Fit(
        front,
        chosen,
        beats_line=beats_line,
        stop_reason=max(reasons, key=lambda each: (each is StopReason.INTERRUPTED, each is not StopReason.SOLVED)),
        evaluations=sum(found.evaluations for found in findings),
        seconds=monotonic() - began,
        options=options,
        unused_starts=tuple(renumbered(guess.model, outward) for guess in guesses if guess not in tuned),
        guesses=tuple(scored(tuned[guess]) for guess in guesses if guess in tuned and classes <= 2),
    )


def _searched(
    rows: Observations,
    classes: int,
    options: FitOptions,
    starts: Sequence[Start],
    deadline: float | None,
    seconds_per_node: float,
    interrupted: Callable[[], bool],
    progress: Callable[[float, SearchProgress], None],
) -> tuple[list[Findings], dict[Start, Model]]:
    """The findings of one search, or of one for each of three or more classes; and the starts that could be tuned."""
    targets = range(classes) if classes > 2 else [1]
    max_nodes = options.node_limit(len(targets))
    evaluations = options.evaluations and max(1, options.evaluations // len(targets))
    findings: list[Findings] = []
    tuned: dict[Start, Model] = {}

    def report(state: SearchProgress) -> None:
        share = max(state.seconds / (seconds or np.inf), state.evaluations / (evaluations or np.inf))
        progress((len(findings) + min(share, 1)) / len(targets), state)

    for target in targets:
        seconds = None if deadline is None else max(deadline - monotonic(), 1e-3) / (len(targets) - len(findings))
        own_starts = [start for start in starts if start.of_class in (None, target)]
        found = find_models(
            rows.inputs,
            (rows.target == target).astype(np.float64) if classes else rows.target,
            weights=rows.weights,
            loss="logistic" if classes else "squared",
            operators=options.operators,
            max_nodes=min(max_nodes, MOST_NODES, _SPARE_NODES + max_nodes // len(targets)),
            seconds=seconds,
            seconds_per_node=seconds_per_node,
            evaluations=evaluations,
            seed=options.seed,
            workers=options.workers,
            starts=[start.model for start in own_starts],
            progress=report,
            interrupted=lambda: interrupted() or any(each.stop_reason is StopReason.INTERRUPTED for each in findings),
        )
        findings.append(found)
        tuned |= {start: model for start, model in zip(own_starts, found.tuned_starts, strict=True) if model}
    return findings, tuned


def _undominated(candidates: Sequence[ScoredModel], chosen: int) -> tuple[tuple[ScoredModel, ...], int]:
    """The search may have seen only a sample, so a model is dropped if on all rows a smaller one is as good."""
    kept = [0]
    for at, candidate in enumerate(candidates):
        if loss(candidate.training) < loss(candidates[kept[-1]].training):
            kept.append(at)
    return tuple(candidates[at] for at in kept), sum(at <= chosen for at in kept) - 1
