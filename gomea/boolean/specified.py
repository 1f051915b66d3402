"""Problems whose wanted output is given by a formula, which judges the search and is never shown to it."""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import ClassVar

from gomea.boolean.cases import MOST_COMPLETE_INPUTS, Cases, every_pattern, output_of
from gomea.boolean.formats.netlist import Netlist
from gomea.boolean.problem import BooleanProblem
from gomea.core.errors import InputError
from gomea.core.program import Program

MOST_SPECIFIED_INPUTS = 512  # The count of their cases is a fitness, and must fit a float with room for sums.


@dataclass(frozen=True, kw_only=True)
class SpecifiedProblem(BooleanProblem):
    """Its cases are every pattern of the inputs: as a table up to 24 inputs, and above that by proof."""

    @property
    @abstractmethod
    def formula(self) -> Program: ...

    @property
    def specification(self) -> Program | None:
        return self.formula if self.size > MOST_COMPLETE_INPUTS else None

    @property
    def cases(self) -> Cases:
        return _cases(self)

    @property
    def optimum(self) -> float:
        return float(2**self.size)


@lru_cache(maxsize=2)
def _cases(problem: SpecifiedProblem) -> Cases:
    return Cases.of_every_pattern(problem.size, output_of(problem.formula, every_pattern(problem.size)))


@dataclass(frozen=True, kw_only=True)
class NetlistOutput(SpecifiedProblem):
    """One output of a user's netlist."""

    name: ClassVar[str] = "table"
    netlist: Netlist
    output: int
    size: int = field(init=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "size", len(self.netlist.inputs))
        if self.size > MOST_SPECIFIED_INPUTS:
            raise InputError(f"the netlist has {self.size} inputs; allowed as a problem: {MOST_SPECIFIED_INPUTS}")

    @cached_property
    def formula(self) -> Program:
        return self.netlist.programs()[self.output]
