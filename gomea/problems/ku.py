"""Korkmaz and Üçoluk's problem of ordering functions by their index."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from gomea.core.budget import Budget
from gomea.core.options import Integer, Number, option
from gomea.core.problem import LARGEST_PAPER_POPULATION, Problem
from gomea.core.program import Primitive
from gomea.problems.ku_evaluator import KuEvaluator


@dataclass(frozen=True, kw_only=True)
class Ku(Problem):
    """Sort numbered functions into a full tree. Their numbers must rise downwards and from left to right."""

    name: ClassVar[str] = "ku"
    size_unit: ClassVar[str] = "levels"
    size: int = option(Integer(1, 16), "the height of the tree; there are twice as many functions")
    eta: float = option(
        Number(0, 1), "the factor by which a subtree loses value when its function is out of order", 0.25
    )

    @cached_property
    def primitives(self) -> tuple[Primitive, ...]:
        return (*(Primitive(f"F{index}", 2) for index in range(2 * self.size)), Primitive("t"))

    @property
    def optimum(self) -> float:
        return float(2**self.size)

    @property
    def fixed_height(self) -> int:
        return self.size

    @property
    def paper_population(self) -> int:
        return min(1 << (self.size + 7), LARGEST_PAPER_POPULATION)

    def evaluator(self, budget: Budget) -> KuEvaluator:
        return KuEvaluator(self.primitives, budget, self.eta)
