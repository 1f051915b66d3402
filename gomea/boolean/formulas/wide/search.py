"""The work on one output of a wide table: factor its cubes, then shrink the formula under a proof."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gomea.boolean.cases import MOST_COMPLETE_INPUTS
from gomea.boolean.constructions.budgets import StageBudgets
from gomea.boolean.constructions.covers import listed_cover
from gomea.boolean.constructions.factoring import factored, unfactored
from gomea.boolean.constructions.formula import input_formulas
from gomea.boolean.constructions.restricted import is_complete
from gomea.boolean.formats.cover import EITHER, OFF, ON, Bytes, Cover
from gomea.boolean.formulas import DEFAULT_GATES
from gomea.boolean.formulas.exact.search import OutputTask, send_formulas, size
from gomea.boolean.formulas.wide.checking import MOST_SHRINKING_NODES, MOST_SHRUNK_LITERALS
from gomea.boolean.gates import FALSE, NOT, TRUE
from gomea.boolean.guided.annealing import anneal
from gomea.boolean.guided.lowering import lower
from gomea.boolean.problem import TruthTable
from gomea.boolean.proof import Diagrams, cube_order
from gomea.core.budget import Budget
from gomea.core.command import SearchOptions
from gomea.core.errors import InputError
from gomea.core.limits import Stop
from gomea.core.program import Program
from gomea.core.rng import Rng
from gomea.workers.messages import Channel

MOST_EXPANDED = 18  # inputs of an output that is solved as a full table
_PATTERNS_PER_LITERAL = 16  # in the first sample
_COUNTEREXAMPLES = 32
_FIRST_SHARE, _LARGEST_SHARE = 0.002, 0.25  # of the time that is left, for the annealing between two proofs
_AFTER_FAILURE = 0.75


def _factored_program(cubes: Bytes, budget: Budget) -> Program:
    listed, inputs = listed_cover(cubes), input_formulas(cubes.shape[1], DEFAULT_GATES)
    try:
        return factored(listed, inputs, budget).program()
    except Stop:
        return unfactored(listed, inputs).program()


@dataclass(frozen=True)
class WideTask:
    """One output. Its formulas are over the inputs of its cover, which fixes each of them in some row."""

    name: str
    cover: Cover
    gates: tuple[str, ...]
    options: SearchOptions
    repeat: int = 0  # tasks that differ in this alone search with different random numbers


def send_wide_formulas(task: WideTask, channel: Channel) -> None:
    """As `send_formulas`: exact formulas in the task's gates, each smaller than the one before."""
    cover = task.cover
    if not cover.inputs:
        on, _ = cover.sides(lambda mark: np.any(cover.marks == mark))
        channel.send(Program((TRUE if on else FALSE,)))
    elif cover.inputs <= (MOST_EXPANDED if is_complete(task.gates) else MOST_COMPLETE_INPUTS):
        cubes = None if cover.unlisted == ON else cover.rows(0, ON)
        send_formulas(OutputTask(task.name, cover.cases(0), cubes, task.gates, task.options, task.repeat), channel)
    else:
        _Shrinking(task, channel).run()


class _Shrinking:
    def __init__(self, task: WideTask, channel: Channel) -> None:
        self._task, self._send, options = task, channel.send, task.options
        self._budgets = StageBudgets(options.seconds, options.evaluations, channel.interrupted)
        self._generator = np.random.default_rng([options.seed, task.repeat])
        self._rng = Rng(int(self._generator.integers(2**31)))

    def run(self) -> None:
        self._best = self._factored()
        self._send(self._best)
        if self._best.literals <= MOST_SHRUNK_LITERALS and not self._budgets.exhausted:
            with suppress(MemoryError):  # the cubes have no small diagram, so no change could be proved
                self._shrink()

    def _problem(self, patterns: NDArray[np.bool_]) -> TruthTable:
        return TruthTable(data=self._task.cover.sample(0, patterns), gates=self._task.gates, constants=True)

    def _factored(self) -> Program:
        """The on-cubes in factored form, or the negation of the off-cubes, whichever is smaller."""
        task, cover, found = self._task, self._task.cover, []
        for side in (ON, OFF):
            if side != cover.unlisted:
                program = _factored_program(cover.rows(0, side), self._budgets.for_construction(0.3))
                signed = program if side == ON else Program.call(NOT, program)
                found.append(lower(signed, self._problem(np.zeros((1, cover.inputs), bool))))
        if not any(found):
            raise InputError(
                f"output {task.name!r}: the gates {','.join(task.gates)} cannot express its cubes, and it has too "
                "many inputs to seek another form; use and,or,not"
            )
        return min((program.unwrapped() for program in found if program), key=size)

    def _shrink(self) -> None:
        """Anneals on a sample of patterns. A result that the proof refutes adds its counterexamples to the sample."""
        cover = self._task.cover
        diagrams = Diagrams(cube_order(cover.cubes), MOST_SHRINKING_NODES)
        on, off = diagrams.of_cover(cover, 0)
        if not on.satisfiable() or not off.satisfiable():
            self._send(Program((TRUE if on.satisfiable() else FALSE,)))
            return
        inputs = diagrams.inputs
        fewest = sum((on.exists(one) & off.exists(one)).satisfiable() for one in inputs)
        patterns = self._near_cubes()
        problem, share = self._problem(patterns), _FIRST_SHARE
        while self._best.literals > fewest and not self._budgets.exhausted:
            budget = self._budgets.for_search(share)
            shrunk = anneal(problem, self._best, budget, self._rng).unwrapped()
            self._budgets.deduct(budget)
            wrong = diagrams.of_program(shrunk).ite(off, on)
            if wrong.satisfiable():
                patterns = np.vstack([patterns, diagrams.draw(wrong, _COUNTEREXAMPLES, self._generator)])
                problem, share = self._problem(patterns), max(_FIRST_SHARE, _AFTER_FAILURE * share)
                continue
            share = min(2 * share, _LARGEST_SHARE)
            if size(shrunk) < size(self._best):
                self._best = shrunk
                self._send(shrunk)

    def _near_cubes(self) -> NDArray[np.bool_]:
        """Patterns in the cubes, and their neighbours just outside. These show why each literal is needed."""
        cubes, random = self._task.cover.cubes, self._generator.random
        count = _PATTERNS_PER_LITERAL * max(self._best.literals, 32)
        chosen = cubes[
            np.arange(count) % len(cubes) if len(cubes) < count else self._generator.choice(len(cubes), count)
        ]
        # A free input mostly takes the value that shuts out the most other cubes, which would hide this one.
        shutting = (cubes == OFF).sum(axis=0) > (cubes == ON).sum(axis=0)
        inside = np.where(chosen == EITHER, shutting ^ (random(chosen.shape) < 0.5 * random((count, 1))), chosen == ON)
        outside = inside.copy()
        outside[np.arange(count), (random(chosen.shape) * (chosen != EITHER)).argmax(axis=1)] ^= True
        return np.vstack([inside, outside])
