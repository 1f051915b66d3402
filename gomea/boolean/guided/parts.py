"""Solves a large table part by part. Its formula then never needs the outputs of all nodes on all cases at once."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from gomea.boolean.cases import Cases
from gomea.boolean.guided.graph import FormulaGraph
from gomea.boolean.guided.lowering import read, write
from gomea.boolean.problem import BooleanProblem, TruthTable
from gomea.core.budget import Budget
from gomea.core.program import Program

PART_INPUTS = 14  # With fewer the formula gets larger, and with more the search gets slower.


class Parts:
    """A part is the cases of a complete table that agree on all inputs after the first `PART_INPUTS`.

    The formula tests those later inputs to choose a part's own formula, or `fallback` while the part has none.
    Equal parts share one formula.
    """

    def __init__(
        self, problem: BooleanProblem, fallback: Program, solve: Callable[[TruthTable], Program], budget: Budget
    ) -> None:
        self._problem, self._solve = problem, solve
        self._graph = FormulaGraph(problem.size, problem.gates, problem.constants, budget)
        self._fallback = read(self._graph, fallback)
        table, count = problem.cases, 1 << (problem.size - PART_INPUTS)
        self._targets, self._cares = table.target.reshape(count, -1), table.care.reshape(count, -1)
        self._graph.collect([self._fallback])
        wrong = self._graph.mistakes(self._fallback, table)
        self._fallback_errors = np.bitwise_count(wrong).reshape(count, -1).sum(axis=1)
        self._edges: list[int] = []  # of the parts that are solved, which come first
        self._known: dict[bytes, int] = {}  # the same, by the part's table

    @property
    def errors(self) -> int:
        return int(self._fallback_errors[len(self._edges) :].sum())

    @property
    def formula(self) -> Callable[[], Program]:
        """Makes the formula as it is now, even if it is called later."""
        return partial(self._joined, len(self._edges))

    def solve_next(self) -> None:
        target, care = self._targets[len(self._edges)], self._cares[len(self._edges)]
        key = target.tobytes() + care.tobytes()
        if key not in self._known:
            cases = Cases.of_every_pattern(PART_INPUTS, target, care)
            part = TruthTable(data=cases, gates=self._problem.gates, constants=self._problem.constants)
            self._known[key] = read(self._graph, self._solve(part))
        self._edges.append(self._known[key])

    def _joined(self, solved: int) -> Program:
        edges = self._edges[:solved] + [self._fallback] * (len(self._targets) - solved)
        join = cache(self._graph.join)
        for index in range(PART_INPUTS, self._problem.size):
            edges = [join("IF", 2 + 2 * index, high, low) for low, high in zip(edges[::2], edges[1::2], strict=True)]
        return write(self._graph, edges[0])
