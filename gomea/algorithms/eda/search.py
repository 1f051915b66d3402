"""PIPE and eCGP, estimation-of-distribution algorithms which differ only in their model."""

from dataclasses import dataclass
from typing import ClassVar

from gomea.algorithms.eda.marginals import MarginalProduct
from gomea.algorithms.eda.population import EdaPopulation
from gomea.algorithms.eda.prototype import PrototypeTree
from gomea.algorithms.fixed_population import FixedPopulation
from gomea.algorithms.settings import (
    GENERATIONS,
    HEIGHT,
    INITIALISATION,
    ONDAS_GENERATIONS,
    ONDAS_POPULATION,
    TOURNAMENT,
    FirstPopulation,
    capped,
    height_of,
    ondas_height,
)
from gomea.core.algorithm import POPULATION
from gomea.core.budget import Budget
from gomea.core.genotype import check_height, count_loci
from gomea.core.limits import Limits
from gomea.core.options import option
from gomea.core.problem import Problem
from gomea.core.rng import Rng

_BYTES_PER_GENE = 10  # in the population and in the larger model, eCGP's, with some to spare


@dataclass(frozen=True, kw_only=True)
class _Eda(FixedPopulation):
    model: ClassVar[type[EdaPopulation]]
    population: int | str | None = option(POPULATION, "the number of trees", None, unset=f"{ONDAS_POPULATION}")
    generations: int = option(GENERATIONS, "stop after this many generations", ONDAS_GENERATIONS)
    tournament: int = option(TOURNAMENT, "each selected tree is the fittest of this many random ones", 2)
    height: int | None = option(HEIGHT, "the greatest height of a tree", None, unset="one more than a solution needs")
    initialisation: str = option(
        INITIALISATION,
        "the first trees have every height from 2 to `height` (ramped), or that height alone",
        "half-and-half",
    )

    def check(self, problem: Problem) -> None:
        super().check(problem)
        check_height(problem.arity, self.first_population(problem, Limits()).height)

    def first_population(self, problem: Problem, limits: Limits) -> FirstPopulation:
        height = capped(problem, self.height or max(ondas_height(problem), height_of(self.start_programs(problem))))
        size = ONDAS_POPULATION.within(limits, _BYTES_PER_GENE * count_loci(problem.arity, height))
        return self._first(problem, size, height, height, self.initialisation)

    def first_revision_population(self, problem: Problem) -> int:
        return ONDAS_POPULATION.largest

    def initialise(self, problem: Problem, first: FirstPopulation, budget: Budget, rng: Rng) -> EdaPopulation:
        return self.model(problem.evaluator(budget), rng, first, self.tournament)


@dataclass(frozen=True, kw_only=True)
class Pipe(_Eda):
    """Probabilistic incremental program evolution. It draws each position of a new tree from the selected trees."""

    name: ClassVar[str] = "pipe"
    model: ClassVar[type[EdaPopulation]] = PrototypeTree


@dataclass(frozen=True, kw_only=True)
class Ecgp(_Eda):
    """Extended compact GP. It is like PIPE, but positions that depend on each other are drawn together."""

    name: ClassVar[str] = "ecgp"
    model: ClassVar[type[EdaPopulation]] = MarginalProduct
    tournament: int = option(TOURNAMENT, "each selected tree is the fittest of this many random ones", 16)
