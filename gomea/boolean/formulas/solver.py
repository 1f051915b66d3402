"""What the ways to solve a table share, and the way to an exact formula for a table whose cases are listed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from gomea.boolean.cases import count_ones, unpack
from gomea.boolean.formats.cover import ON
from gomea.boolean.formats.formulas import Formulas, Output, Score
from gomea.boolean.formulas import DEFAULT_GATES, DEFAULT_SECONDS
from gomea.boolean.formulas.dispatch import Assignment, finished_outputs
from gomea.boolean.formulas.exact.search import OutputTask, send_formulas, size
from gomea.boolean.formulas.negations import negations_inward
from gomea.boolean.formulas.survey import Survey
from gomea.boolean.formulas.verification import mistakes
from gomea.boolean.gates import GATE_NAMES
from gomea.core.command import Fraction, SearchOptions, counted
from gomea.core.options import Flag, Integer, option
from gomea.core.program import Program

ENORMOUS = 10_000  # literals, which nobody can read
_SHORTEST_REPEATED = 1  # seconds; a shorter search is not worth starting another process for


@dataclass(frozen=True, kw_only=True)
class SolveOptions(SearchOptions):
    """The limits are per output."""

    default_seconds: ClassVar[float] = DEFAULT_SECONDS
    gates: tuple[str, ...] = option(GATE_NAMES, "the gates of a formula", DEFAULT_GATES)
    holdout: float | None = option(Fraction(), "the share of input patterns kept for testing", None)
    max_literals: int | None = option(Integer(1), "the most accurate formula of at most this size", None)
    noisy: bool = option(Flag(), "choose the size by validation", False)

    @property
    def exact(self) -> bool:
        return not self.noisy and self.max_literals is None


class TableSolver(ABC):
    """Keeps what `run` has found, so that `formulas` can give it even if `run` was cut off."""

    def __init__(self, survey: Survey, settings: SolveOptions) -> None:
        self.survey, self.settings = survey, settings
        self.seconds = settings.seconds  # of each assignment
        self.found: dict[int, Any] = {}  # by output
        self.on_enormous: Callable[[str, int], None] | None = None  # hears of the first formula that is, by name
        self._checked: dict[int, Output] = {}

    @abstractmethod
    def assignments(self) -> list[Assignment]: ...

    @abstractmethod
    def receive(self, output: int, message: Any) -> None:
        """Keeps in `found` what an assignment has sent."""

    @abstractmethod
    def checked(self, output: int) -> Output:
        """The answer for an output in `found`."""

    @abstractmethod
    def remark(self) -> str:
        """What the progress display says."""

    def run(
        self,
        interrupted: Callable[[], bool] = lambda: False,
        progress: Callable[[float, str], None] = lambda share, remark: None,
    ) -> None:
        """Each formula is checked when it is finished, so that little is left to do after Ctrl-C."""

        def report(share: float) -> None:
            progress(share, self.remark())

        workers = self.settings.workers
        for output in finished_outputs(self.assignments(), workers, self.seconds, self.receive, interrupted, report):
            if output in self.found:
                self._checked[output] = self.checked(output)

    def formulas(self) -> Formulas:
        table = self.survey.table
        outputs = tuple(self._checked.get(output) or self.checked(output) for output in sorted(self.found))
        unfinished = tuple(name for output, name in enumerate(table.outputs) if output not in self.found)
        return Formulas(table.inputs, outputs, unfinished)

    def scored(self, output: int, program: Program, list_missed: bool = True) -> Output:
        """A formula, scored from its text on the rows as they were read."""
        survey, table, gates = self.survey, self.survey.table, self.settings.gates
        program, cases, rows = negations_inward(program, gates), table.cases[output], survey.training[output].rows
        wrong = mistakes(str(program), gates, cases.inputs, cases.target, cases.care)
        held = np.zeros_like(wrong) if survey.held_out is None else survey.held_out & cases.care
        tested = None if survey.held_out is None else Score(count_ones(held & ~wrong), count_ones(held))
        lines = (
            table.lines[unpack(wrong & ~held, table.rows)].tolist() if list_missed and table.lines is not None else []
        )
        fitted = Score(rows - count_ones(wrong & ~held), rows)
        return Output(table.outputs[output], program, fitted, tested, tuple(dict.fromkeys(lines)))

    def exact_task(self, output: int, options: SearchOptions, repeat: int = 0) -> OutputTask:
        survey, table, cover = self.survey, self.survey.table, self.survey.table.cover
        # A PLA's cubes would give the held-out answers away.
        cubes = cover.rows(output, ON) if cover and cover.unlisted != ON and survey.held_out is None else None
        cases = survey.training[output].settled
        return OutputTask(table.outputs[output], cases, cubes, self.settings.gates, options, repeat)


class ExactSolver(TableSolver):
    """Keeps the smallest formula that arrives for each output. All of them are exact."""

    def assignments(self) -> list[Assignment]:
        first = ((output, 0) for output in range(len(self.survey.table.outputs)))
        return [self.assignment(output, repeat) for output, repeat in (*first, *self._repeats())]

    def assignment(self, output: int, repeat: int) -> Assignment:
        return Assignment(output, partial(send_formulas, self.exact_task(output, self.settings, repeat)))

    def is_constant(self, output: int) -> bool:
        return self.survey.training[output].constant is not None

    def receive(self, output: int, message: Program) -> None:
        best = self.found[output] = min(self.found.get(output, message), message, key=size)
        if self.on_enormous is not None and best.literals > ENORMOUS:
            self.on_enormous(self.survey.table.outputs[output], best.literals)
            self.on_enormous = None

    def checked(self, output: int) -> Output:
        scored = self.scored(output, self.found[output])
        if scored.fitted.correct != self.survey.training[output].best_score:
            raise failed_check(scored.name)
        return scored

    def remark(self) -> str:
        if not self.found:
            return "building a first formula"
        outputs = len(self.survey.table.outputs)
        literals = counted(sum(program.literals for program in self.found.values()), "literal")
        return f"{literals} in {len(self.found)} of {outputs} outputs" if outputs > 1 else literals

    def _repeats(self) -> Iterator[tuple[int, int]]:
        """Outputs once more with other seeds, for the workers that would idle.

        There are none under a limit on evaluations, where the result must not depend on the number of workers.
        """
        if self.settings.evaluations is None and (self.settings.seconds or 0) >= _SHORTEST_REPEATED:
            varying = [output for output in range(len(self.survey.table.outputs)) if not self.is_constant(output)]
            for spare in range(-len(varying) % self.settings.workers):
                yield varying[spare % len(varying)], 1 + spare // len(varying)


def failed_check(name: str) -> AssertionError:
    return AssertionError(f"the formula for {name!r} failed its check; please report this with the table")
