"""Finds the ways in which a function falls apart into functions of fewer inputs."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from gomea.boolean.constructions.formula import Formula
from gomea.boolean.constructions.function import Function, zeros
from gomea.core.budget import Budget

_SEEDS = 4  # pairs of inputs from which a split is grown
_MERGING = 4  # fixing more inputs seldom merges more than this many classes into one


class InputSplit(NamedTuple):
    """The inputs that only the first part reads and those that only the second reads. Both read the rest."""

    first: tuple[int, ...]
    second: tuple[int, ...]

    def work(self, inputs: int) -> int:
        """A guess at the cost of solving both parts: their number of patterns, or 0 if they share no input."""
        shared = inputs - len(self.first) - len(self.second)
        return shared and 2 ** (inputs - len(self.first)) + 2 ** (inputs - len(self.second))


class BoundSet(NamedTuple):
    """Inputs that matter only through one function of them."""

    indexes: tuple[int, ...]
    inner: Function
    outer: Function  # its input indexes[0] stands for the inner function, and it ignores the other indexes


class Classes(NamedTuple):
    """Fixing some inputs leaves a function of the others. Their patterns that leave the same function form a class."""

    inputs: tuple[Formula, ...]  # those that are fixed
    members: dict[Function, int]  # per function that is left, the patterns of its class

    def __invert__(self) -> "Classes":
        return Classes(self.inputs, {~rest: held for rest, held in self.members.items()})


def or_split(function: Function, budget: Budget) -> InputSplit | None:
    """A split into the OR of two parts (Mishchenko, Steinbach and Perkowski's bi-decomposition)."""
    reach: dict[tuple[int, ...], int] = {(): function.off}

    def off_along(side: tuple[int, ...]) -> int:
        if side not in reach:
            reach[side] = function.spread(off_along(side[:-1]), side[-1:])
        return reach[side]

    return _best_split(function, budget, lambda first, second: not (function.on & off_along(first) & off_along(second)))


def xor_split(function: Function, budget: Budget) -> InputSplit | None:
    """A split into the XOR of two parts, for a function without don't-cares."""
    changes = [function.on ^ function.flipped(function.on, index) for index in range(function.size)]
    apart = {
        pair
        for one, other in combinations(range(function.size), 2)
        if changes[one] == function.flipped(changes[one], other)
        for pair in ((one, other), (other, one))
    }
    return _best_split(function, budget, lambda first, second: all((a, b) in apart for a in first for b in second))


Test = Callable[[tuple[int, ...], tuple[int, ...]], bool]


def _best_split(function: Function, budget: Budget, holds: Test) -> InputSplit | None:
    splits = _splits(function.size, budget, holds)
    return min(splits, key=lambda split: split.work(function.size), default=None)


def _splits(inputs: int, budget: Budget, holds: Test) -> Iterator[InputSplit]:
    """Splits for which the test holds.

    Two inputs that cannot be on opposite sides belong to one group. If a group can be split from all other inputs, the
    parts share nothing, which is best. Otherwise splits are grown input by input, from a few pairs that can be parted.
    """
    seeds, groups = [], [{index} for index in range(inputs)]
    for one, other in combinations(range(inputs), 2):
        if holds((one,), (other,)):
            seeds.append((one, other))
        elif groups[one] is not groups[other]:
            merged = groups[one] | groups[other]
            groups = [merged if index in merged else group for index, group in enumerate(groups)]
    for group in dict.fromkeys(tuple(sorted(group)) for group in groups):
        rest = tuple(index for index in range(inputs) if index not in group)
        if rest and holds(group, rest):
            yield InputSplit(group, rest)
            return
    for one, other in seeds[:: max(1, len(seeds) // _SEEDS)]:
        budget.spend(inputs * 2**inputs // 8)
        first: tuple[int, ...] = (one,)
        second: tuple[int, ...] = (other,)
        for index in sorted(set(range(inputs)) - {one, other}):
            first, second = sorted((first, second), key=len)
            if holds((*first, index), second):
                first += (index,)
            elif holds(first, (*second, index)):
                second += (index,)
        yield InputSplit(first, second)


def bound_set(function: Function, largest: int, budget: Budget) -> BoundSet | None:
    """The first of the smallest bound sets, of up to `largest` inputs."""
    for count in range(2, min(largest, function.size - 1) + 1):
        for indexes in combinations(range(function.size), count):
            budget.spend(1000 + 2**function.size // 8)
            if found := _bound(function, indexes):
                return found
    return None


def _bound(function: Function, indexes: tuple[int, ...]) -> BoundSet | None:
    """Sorts the cofactors into two classes that agree within themselves, if they allow it."""
    ons, offs, members = [0, 0], [0, 0], [0, 0]
    for pattern, (on, off) in enumerate(_cofactors(function, indexes)):
        if on or off:
            side = 1 if (on & offs[0]) or (off & ons[0]) else 0
            if side and ((on & offs[1]) or (off & ons[1])):
                return None
            ons[side] |= on
            offs[side] |= off
            members[side] |= 1 << pattern
    inner = Function(tuple(function.inputs[index] for index in indexes), members[1], members[0])
    step = 1 << indexes[0]
    outer = Function(function.inputs, ons[0] | (ons[1] << step), offs[0] | (offs[1] << step))
    return BoundSet(indexes, inner, outer)


def few_classes(function: Function, indexes: Sequence[int], most: int) -> Classes | None:
    """The distinct functions that are left when these inputs are fixed, if there are no more than `most`."""
    indexes, members = sorted(indexes), {function: 1}
    for position in reversed(range(len(indexes))):
        before, members = members, {}
        for (parent, held), value in product(before.items(), (0, 1)):
            rest = parent.cofactor(indexes[position], value)
            members[rest] = members.get(rest, 0) | (held << (value << position))
        if len(members) > _MERGING * most:
            return None
    return Classes(tuple(function.inputs[index] for index in indexes), members) if len(members) <= most else None


def _cofactors(function: Function, indexes: tuple[int, ...]) -> Iterator[tuple[int, int]]:
    """For each pattern of these inputs its on-set and off-set, moved to where they are all 0."""
    low, offsets = zeros(function.size), [0]
    rest = low[indexes[0]]
    for index in indexes:
        rest &= low[index]
        offsets += [offset + (1 << index) for offset in offsets]
    return (((function.on >> offset) & rest, (function.off >> offset) & rest) for offset in offsets)
