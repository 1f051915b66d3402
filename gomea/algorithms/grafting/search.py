"""What `auto` runs on a problem whose domain has no search of its own."""

from dataclasses import dataclass
from typing import ClassVar

from gomea.algorithms.grafting.grafter import Grafter
from gomea.algorithms.settings import check_start
from gomea.algorithms.trees.forest import Forest
from gomea.core.algorithm import TreeAlgorithm
from gomea.core.budget import Budget
from gomea.core.limits import StopReason
from gomea.core.options import Flag, option
from gomea.core.problem import Problem
from gomea.core.rng import Rng


@dataclass(frozen=True, kw_only=True)
class Grafting(TreeAlgorithm):
    """Improves one tree with the useful parts of random trees."""

    name: ClassVar[str] = "grafting"
    revision: ClassVar[int] = 2  # At revision 1, `auto` would pass for the search that it was in version 1.0.0.
    pruning: bool = option(Flag(), "first cut from each random tree what adds nothing to its fitness", True)
    restarts: bool = option(Flag(), "begin a new tree when the old one has stopped gaining", True)

    def check(self, problem: Problem) -> None:
        super().check(problem)
        check_start(self.start_programs(problem), None, problem.fixed_height)

    def search(self, problem: Problem, budget: Budget, rng: Rng) -> StopReason:
        forest = Forest(problem.evaluator(budget), True)
        grafter = Grafter(forest, rng, problem, self.start_programs(problem), self.pruning, self.restarts)
        while True:
            grafter.step()
