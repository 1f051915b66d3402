"""Order and Trap: the first occurrence of each pair of terminals, from left to right, decides that pair."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

from gomea.core.budget import Budget
from gomea.core.errors import InputError
from gomea.core.options import Flag, Integer, Number, option
from gomea.core.problem import LARGEST_PAPER_POPULATION, Problem
from gomea.core.program import Primitive
from gomea.problems.order_evaluator import OrderEvaluator

MOST_PAIRS = 10_000


@dataclass(frozen=True, kw_only=True)
class Order(Problem):
    """Put each leaf Xi before its partner ~Xi. Fitness is the number of such pairs."""

    name: ClassVar[str] = "order"
    size_unit: ClassVar[str] = "pairs"
    fitness_unit: ClassVar[str] = "pairs"
    size: int = option(Integer(1, MOST_PAIRS), "the number of pairs of terminals")
    neg_join: bool = option(Flag(), "add the function NEG_JOIN, below which Xi counts as ~Xi and the reverse", False)
    junk: int = option(Integer(0, MOST_PAIRS), "the number of extra terminals that have no effect", 0)
    junk_share: float = option(Number(0, 2), "further such terminals for each pair; the total is rounded", 0.0)

    @property
    def pairs(self) -> int:
        return self.size

    @cached_property
    def primitives(self) -> tuple[Primitive, ...]:
        literals = [Primitive(f"{sign}X{pair}") for pair in range(self.pairs) for sign in ("", "~")]
        junk = [Primitive(f"J{index}") for index in range(self.junk + int(self.junk_share * self.pairs + 0.5))]
        return (*literals, *junk, Primitive("JOIN", 2), *([Primitive("NEG_JOIN", 2)] if self.neg_join else []))

    @property
    def optimum(self) -> float:
        return self.size

    @property
    def needed_leaves(self) -> int:
        return self.pairs

    @property
    def paper_population(self) -> int:
        return min(1 << (self.size + 2), LARGEST_PAPER_POPULATION)

    def evaluator(self, budget: Budget) -> OrderEvaluator:
        return OrderEvaluator(self.primitives, budget, self.size, 1, Fraction(0))


@dataclass(frozen=True, kw_only=True)
class Trap(Order):
    """Order made deceptive. A block of k pairs scores best if all are right, and next best if none is."""

    name: ClassVar[str] = "trap"
    size_unit: ClassVar[str] = "blocks"
    fitness_unit: ClassVar[str] = "blocks"
    size: int = option(Integer(1, MOST_PAIRS), "the number of blocks")
    k: int = option(Integer(2, 64), "the number of pairs in a block", 3)
    delta: float = option(
        Number(1e-6, 1), "a block with all pairs right scores 1, and one with none right scores 1 - delta", 0.25
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pairs > MOST_PAIRS:
            raise InputError(f"size times k is {self.pairs}; allowed: up to {MOST_PAIRS}")

    @property
    def pairs(self) -> int:
        return self.size * self.k

    @property
    def paper_population(self) -> int:
        return min(1 << (self.size + 2 * self.k + 1), LARGEST_PAPER_POPULATION)

    def evaluator(self, budget: Budget) -> OrderEvaluator:
        slope = (1 - Fraction(self.delta).limit_denominator(10**9)) / (self.k - 1)
        return OrderEvaluator(self.primitives, budget, self.size, self.k, slope)
