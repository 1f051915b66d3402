"""Algebraic factoring of a sum of products by its kernels, after Brayton.

A kernel is what remains of the cubes that share some literals, once all that they share is taken out: in
ab + ac + d, the kernel of a is b + c. Kernels are the sums that may be worth taking out as factors.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from gomea.boolean.constructions.covers import Cube, irredundant_cover
from gomea.boolean.constructions.formula import ONE, Formula, all_of, any_of
from gomea.boolean.constructions.function import Function
from gomea.boolean.constructions.growth import literal_factoring
from gomea.boolean.formats.cover import Bytes
from gomea.core.budget import Budget

_SMALL_COVER = 200  # cubes; a larger cover has only the kernels of its commonest literal tried
_TRIED_LITERALS = 6


def unfactored(cubes: list[Cube], inputs: Sequence[Formula]) -> Formula:
    return any_of(all_of(~inputs[at >> 1] if at & 1 else inputs[at >> 1] for at in sorted(cube)) for cube in cubes)


def quickly_factored(cubes: Bytes, inputs: Sequence[Formula]) -> Formula:
    """From the input parts of a PLA's rows. It takes out single literals alone, which needs no budget."""
    graph = inputs[0].graph
    return Formula(graph, literal_factoring(cubes.copy(), graph, [item.edge for item in inputs]))


def factored_cover(function: Function, budget: Budget) -> Formula:
    return factored(irredundant_cover(function, budget), function.inputs, budget)


def factored(cubes: list[Cube], inputs: Sequence[Formula], budget: Budget) -> Formula:
    if Cube() in cubes:
        return ONE
    terms = []
    while len(cubes) > 1 and (divisor := _best_divisor(cubes, budget)):
        quotient = _quotient(cubes, divisor)
        if len(quotient) > 1:
            quotient = _without_common(quotient)
            divisor = _quotient(cubes, quotient)
        if common := Cube.intersection(*divisor) if len(quotient) > 1 else quotient[0]:
            # A shared cube is left: take out its commonest literal, which reaches the most cubes.
            counts = Counter(chain.from_iterable(cubes))
            divisor = [Cube([max(sorted(common), key=counts.__getitem__)])]
            quotient = _quotient(cubes, divisor)
        terms.append(factored(quotient, inputs, budget) & factored(divisor, inputs, budget))
        done = {first | second for first in quotient for second in divisor}
        cubes = [cube for cube in cubes if cube not in done]
    return any_of([*terms, unfactored(cubes, inputs)])


def _best_divisor(cubes: list[Cube], budget: Budget) -> list[Cube] | None:
    """The kernel that saves the most literals; None if no literal occurs twice."""

    def saving(kernel: list[Cube]) -> int:
        budget.spend(100 * len(cubes))
        quotient = _quotient(cubes, kernel)
        return (len(quotient) - 1) * sum(map(len, kernel)) + (len(kernel) - 1) * sum(map(len, quotient))

    budget.count(5000 + 1000 * len(cubes))
    commonest = Counter(chain.from_iterable(cubes)).most_common(_TRIED_LITERALS if len(cubes) <= _SMALL_COVER else 1)
    kernels = (kernel for literal, count in commonest if count > 1 for kernel in _kernels(cubes, literal))
    return max(kernels, key=saving, default=None)


def _kernels(cubes: list[Cube], literal: int) -> Iterator[list[Cube]]:
    """Ever smaller kernels, from dividing by the literal and then always by the commonest one."""
    count = 2
    while count > 1:
        cubes = _without_common([cube for cube in cubes if literal in cube])
        yield cubes
        [(literal, count)] = Counter(chain.from_iterable(cubes)).most_common(1)


def _without_common(cubes: list[Cube]) -> list[Cube]:
    common = Cube.intersection(*cubes)
    return [cube - common for cube in cubes]


def _quotient(cubes: list[Cube], divisor: list[Cube]) -> list[Cube]:
    """The most cubes whose products with every cube of the divisor are all among `cubes`."""
    first, *others = divisor
    present, used = set(cubes), Cube.union(*divisor)
    parts = (cube - first for cube in cubes if first <= cube)
    return [part for part in parts if used.isdisjoint(part) and all(part | other in present for other in others)]
