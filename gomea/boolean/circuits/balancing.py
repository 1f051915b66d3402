"""Makes a circuit shallower at a price in gates, by rewriting late gates as balanced sums of products.

A cut of a gate is a few signals that settle its value. The method is Mishchenko, Brayton, Jang and Kravets's.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import product

from gomea.boolean.circuits.builder import CircuitBuilder
from gomea.boolean.circuits.gate_set import IS_XOR, KINDS, NEGATES_RESULT, Code, GateSet
from gomea.boolean.constructions.covers import irredundant_cover
from gomea.boolean.constructions.formula import ZERO
from gomea.boolean.constructions.function import Function
from gomea.core.budget import Budget
from gomea.core.limits import Limits

Cut = tuple[tuple[int, ...], int]  # signals, and the gate's truth table on them
Cubes = tuple[tuple[int, ...], ...]  # 2i stands for the cut's signal i, and 2i + 1 for its negation

_MOST_LEAVES = 5
_KEPT_CUTS = 4  # per gate
_REMEMBERED = 1 << 16  # truth tables


def shallower(code: Code, timing: Code, inputs: int, gate_set: GateSet, stopped: Callable[[], bool]) -> Code:
    """Balances again and again, while outputs miss their deadlines and that helps. `timing` is as in a `Goal`."""
    if not gate_set.complete:
        return code
    before = math.inf
    while before and not stopped():
        balanced, late = _balanced(code, timing.tolist(), inputs, gate_set, stopped)
        if late >= before or stopped():
            break
        code, before = balanced, late
    return code


def _balanced(
    code: Code, timing: list[int], inputs: int, gate_set: GateSet, stopped: Callable[[], bool]
) -> tuple[Code, int]:
    """One pass, and the levels by which its outputs are late."""
    count = len(timing) - inputs
    gates, outputs = code[:-count].reshape(-1, 3).tolist(), code[-count:].tolist()
    deadlines = [len(code) + max(timing)] * (1 + inputs + len(gates))
    for literal, deadline in zip(outputs, timing[inputs:], strict=True):
        deadlines[literal >> 1] = min(deadlines[literal >> 1], deadline)
    for signal in reversed(range(1 + inputs, len(deadlines))):
        for operand in gates[signal - 1 - inputs][1:]:
            deadlines[operand >> 1] = min(deadlines[operand >> 1], deadlines[signal] - 1)
    builder = CircuitBuilder(inputs, gate_set)
    builder.depths[1:] = timing[:inputs]
    literals = [0, *builder.inputs]
    cuts: list[list[Cut]] = [[((signal,), 0b10)] for signal in range(1 + inputs)]

    def rating(cut: Cut) -> tuple[int, int, int]:
        depths = [builder.depths[literals[leaf] >> 1] for leaf in cut[0]]
        return min(_rating(_cubes(len(depths), cut[1], negated), depths, negated) for negated in (0, 1))

    for signal, (kind, first, second) in enumerate(gates, 1 + inputs):
        if stopped():
            return code, 0
        pairs = product(cuts[first >> 1], cuts[second >> 1])
        merged = dict.fromkeys(cut for pair in pairs if (cut := _merged(kind, first, second, *pair)))
        best = sorted(merged, key=rating)[:_KEPT_CUTS]
        literal = builder.apply(KINDS[kind], [literals[each >> 1] ^ (each & 1) for each in (first, second)])
        (leaves, table), (depth, _, negated) = best[0], rating(best[0])
        if builder.depths[literal >> 1] > max(depth, deadlines[signal]):
            cubes = _cubes(len(leaves), table, negated)
            products = (builder.all_of(literals[leaves[at >> 1]] ^ (at & 1) for at in cube) for cube in cubes)
            literal = builder.any_of(products) ^ negated
        literals.append(literal)
        cuts.append([((signal,), 0b10), *best])
    drivers = [literals[each >> 1] ^ (each & 1) for each in outputs]
    late = (builder.depths[each >> 1] - deadline for each, deadline in zip(drivers, timing[inputs:], strict=True))
    return builder.code(drivers), sum(levels for levels in late if levels > 0)


def _merged(kind: int, first: int, second: int, one: Cut, other: Cut) -> Cut | None:
    leaves = tuple(sorted({*one[0], *other[0]}))
    if len(leaves) > _MOST_LEAVES:
        return None
    a, b = (
        _widened(table, tuple(map(leaves.index, own)), len(leaves)) ^ -((literal ^ (kind >> 1)) & 1)
        for (own, table), literal in ((one, first), (other, second))
    )
    return leaves, ((a ^ b if kind & IS_XOR else a & b) ^ -(kind & NEGATES_RESULT)) & ((1 << (1 << len(leaves))) - 1)


@lru_cache(_REMEMBERED)
def _widened(table: int, places: tuple[int, ...], leaves: int) -> int:
    """The same function, with its signals at these places among more."""
    own = (sum(((pattern >> place) & 1) << at for at, place in enumerate(places)) for pattern in range(1 << leaves))
    return sum(((table >> row) & 1) << pattern for pattern, row in enumerate(own))


@lru_cache(_REMEMBERED)
def _cubes(leaves: int, table: int, negated: int) -> Cubes:
    off = table ^ ((1 << (1 << leaves)) - 1)
    function = Function((ZERO,) * leaves, table, off)
    cubes = irredundant_cover(~function if negated else function, Budget(Limits(evaluations=2**62)))
    return tuple(tuple(sorted(cube)) for cube in cubes)


def _rating(cubes: Cubes, depths: list[int], negated: int) -> tuple[int, int, int]:
    """The depth and the literals. A balanced tree on signals of depths d has the depth log2 of the sum of all 2^d."""
    products = [max(0, sum(1 << depths[at >> 1] for at in cube) - 1).bit_length() for cube in cubes]
    return max(0, sum(1 << depth for depth in products) - 1).bit_length(), sum(map(len, cubes)), negated
