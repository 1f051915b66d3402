"""GP with the random desired operator of Pawlak, Wieloch and Krawiec."""

from dataclasses import dataclass
from typing import ClassVar

from gomea.algorithms.fixed_population import FixedPopulation
from gomea.algorithms.settings import (
    GENERATIONS,
    HEIGHT,
    INITIALISATION,
    KOZA_POPULATION,
    TOURNAMENT,
    FirstPopulation,
    check_heights,
    koza_height,
)
from gomea.boolean.baselines.desired_operator import DesiredOperator
from gomea.boolean.problem import TableAlgorithm
from gomea.core.algorithm import POPULATION
from gomea.core.budget import Budget
from gomea.core.limits import Limits
from gomea.core.options import option
from gomea.core.problem import Problem
from gomea.core.rng import Rng


@dataclass(frozen=True, kw_only=True)
class Rdo(TableAlgorithm, FixedPopulation):
    """GP with the random desired operator. It works out what a node should output, and inserts the closest subtree."""

    name: ClassVar[str] = "rdo"
    population: int | str | None = option(POPULATION, "the number of trees", None, unset=f"{KOZA_POPULATION}")
    generations: int | None = option(GENERATIONS, "stop after this many generations", None, unset="no limit")
    tournament: int = option(TOURNAMENT, "each selected tree is the fittest of this many random ones", 7)
    height: int | None = option(HEIGHT, "the greatest height of the first trees", None, unset="6")
    max_height: int = option(HEIGHT, "the greatest height of any tree", 17)
    initialisation: str = option(
        INITIALISATION, "the first trees have every height from 2 to `height` (ramped), or that height alone", "ramped"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_heights(self.height, self.max_height)

    def first_population(self, problem: Problem, limits: Limits) -> FirstPopulation:
        height = self.height or min(koza_height(problem), self.max_height)
        return self._first(problem, KOZA_POPULATION.within(limits), height, self.max_height, self.initialisation)

    def first_revision_population(self, problem: Problem) -> int:
        return KOZA_POPULATION.largest

    def initialise(self, problem: Problem, first: FirstPopulation, budget: Budget, rng: Rng) -> DesiredOperator:
        return DesiredOperator(self.evaluator(problem, budget), rng, first, self.tournament)
