"""Iterated local tree improvement, after Ffrancon and Schoenauer."""

from dataclasses import dataclass
from typing import ClassVar

from gomea.boolean.baselines.improvement import LocalImprovement
from gomea.boolean.problem import TableAlgorithm
from gomea.core.algorithm import TreeAlgorithm
from gomea.core.budget import Budget
from gomea.core.limits import StopReason
from gomea.core.options import Integer, option
from gomea.core.problem import Problem
from gomea.core.rng import Rng


@dataclass(frozen=True, kw_only=True)
class Ilti(TableAlgorithm, TreeAlgorithm):
    """Iterated local tree improvement. It replaces one node at a time by the best of a library of small trees."""

    name: ClassVar[str] = "ilti"
    library: int = option(Integer(1, 10**6), "the most small trees to keep as replacements for a node", 450)

    def initialise(self, problem: Problem, budget: Budget, rng: Rng) -> LocalImprovement:
        return LocalImprovement(self.evaluator(problem, budget), rng, self.library, self.start_programs(problem))

    def search(self, problem: Problem, budget: Budget, rng: Rng) -> StopReason:
        tree = self.initialise(problem, budget, rng)
        while True:
            tree.step()
