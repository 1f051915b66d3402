"""Population sizing by bisection."""

from collections.abc import Generator
from dataclasses import dataclass

from gomea.core.errors import InputError
from gomea.core.options import Integer, Number, Options, option

_POPULATION = Integer(2, 2**28)


@dataclass(frozen=True, kw_only=True)
class Bisection(Options):
    """How `population = "bisection"` finds the smallest population that solves the problem with every seed."""

    smallest: int = option(_POPULATION, "the population size that is tried first", 2)
    largest: int = option(
        _POPULATION, "the largest size to try; if a seed fails even then, those runs are reported", 2**18
    )
    tolerance: float = option(
        Number(0, 1), "when to stop: 0.1 means that the size found is at most 10% above one that failed", 0.1
    )
    repeats: int = option(
        Integer(1, 1000), "how often to do the whole bisection, with new seeds; tests need 2 or more", 1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.smallest > self.largest:
            raise InputError(f"smallest is {self.smallest}; allowed: up to largest, which is {self.largest}")

    def seeds(self, first: tuple[int, ...], repeat: int) -> tuple[int, ...]:
        """The seeds of a repeat, counted from 1: those of the first, moved past all that earlier repeats use."""
        shift = (repeat - 1) * (max(first) - min(first) + 1)
        return tuple(seed + shift for seed in first)

    def probes(self) -> Generator[int, bool, int]:
        """Yields populations, is sent whether every seed succeeded with each, and returns the one to report."""
        failed, enough = self.smallest - 1, self.smallest
        while not (yield enough):
            if enough == self.largest:
                return enough
            failed, enough = enough, min(2 * enough, self.largest)
        while enough - failed > max(1, self.tolerance * failed):
            middle = (failed + enough) // 2
            if (yield middle):
                enough = middle
            else:
                failed = middle
        return enough
