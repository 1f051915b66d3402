"""Proves that a formula fits a cover: on every pattern, by decision diagrams, or by multiplying it out."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import product

import numpy as np

from gomea.boolean.cases import MOST_COMPLETE_INPUTS, MOST_INPUTS
from gomea.boolean.formats.cover import OFF, ON, Cover
from gomea.boolean.formulas.verification import mistakes
from gomea.boolean.gates import variable
from gomea.boolean.proof import Diagrams, cube_order
from gomea.core.program import Primitive, Program

MOST_SHRUNK_LITERALS = 5000
MOST_SHRINKING_NODES = 1 << 18  # of the diagrams; with more, the proofs would take all the time

# A product is a set of bits: 2i for "input i is 0", and 2i + 1 for "input i is 1".
Products = Callable[[int], list[int]]  # from a value to the products whose sum is where a subformula has that value
_ZEROS = (4**MOST_INPUTS - 1) // 3  # the bits 2i


class _NoSumError(Exception):
    """The formula is no factored form of the cubes."""


def fits(program: Program, cover: Cover, gates: tuple[str, ...]) -> bool:
    """Whether a formula keeps to the gates, and is right on every pattern of a cover with one output."""
    if 0 < cover.inputs <= MOST_COMPLETE_INPUTS:
        cases = cover.cases(0)
        return not mistakes(str(program), gates, cases.inputs, cases.target, cases.care).any()
    if any(primitive.arity and primitive.name.lower() not in gates for primitive in program.prefix):
        return False
    if program.literals <= MOST_SHRUNK_LITERALS:
        with suppress(MemoryError):
            diagrams = Diagrams(cube_order(cover.cubes), 2 * MOST_SHRINKING_NODES)
            on, off = diagrams.of_cover(cover, 0)
            return not diagrams.of_program(program).ite(off, on).satisfiable()
    # The formula or its diagram was too large for shrinking, so it is the cubes in factored form.
    return any(cover.unlisted != side and _multiplies_out(program, cover, side) for side in (ON, OFF))


def _multiplies_out(program: Program, cover: Cover, side: int) -> bool:
    """Whether the formula has the value `side` in just the cubes that say so. This needs no diagram, however wide."""
    cubes = cover.rows(0, side)
    bits = np.stack([cubes == OFF, cubes == ON], axis=2).reshape(len(cubes), 2 * cover.inputs)
    wanted = {int.from_bytes(row.tobytes(), "little") for row in np.packbits(bits, axis=1, bitorder="little")}
    leaves: dict[str, Products] = {variable(index).name: partial(_literal, index) for index in range(cover.inputs)}

    def apply(primitive: Primitive, children: Sequence[Products | int]) -> Products | int:
        if primitive.table is None:
            return leaves[primitive.name]
        rare, needed = _as_and(primitive.table, tuple([None if callable(child) else child for child in children]))
        if needed is None:
            return rare
        varying = [child for child in children if not isinstance(child, int)]
        return partial(_products, list(zip(varying, needed, strict=True)), rare, len(wanted))

    try:
        root = program.fold(apply, whole_gates=True)
        found = set(root(side) if callable(root) else [0] * (root == side))
    except _NoSumError:
        return False
    return _within(found, wanted) and _within(wanted, found)


@cache
def _as_and(table: int, constants: tuple[int | None, ...]) -> tuple[int, list[int] | None]:
    """A gate with its constant operands filled in: an output, and the one choice of the other operands that gives it.

    The choice is None if the gate always has that output.
    """
    choices: tuple[list[list[int]], list[list[int]]] = [], []  # by output
    for case, values in enumerate(product((0, 1), repeat=len(constants))):
        pairs = list(zip(constants, values, strict=True))
        if all(constant in (None, value) for constant, value in pairs):
            choices[(table >> case) & 1].append([value for constant, value in pairs if constant is None])
    if not all(choices):
        return int(bool(choices[1])), None
    rare = int(len(choices[1]) == 1)
    if len(choices[rare]) > 1:
        raise _NoSumError
    return rare, choices[rare][0]


def _literal(index: int, value: int) -> list[int]:
    return [1 << (2 * index + value)]


def _products(factors: list[tuple[Products, int]], rare: int, most: int, value: int) -> list[int]:
    """Of a gate that gives `rare` only where each factor has its value."""
    if value != rare:
        return [term for factor, needed in factors for term in factor(1 - needed)]
    terms = [0]
    for factor, needed in factors:
        others = factor(needed)
        if len(terms) * len(others) > most:
            raise _NoSumError
        terms = [term | other for term in terms for other in others]
    return terms


def _within(products: set[int], others: set[int]) -> bool:
    return all(_always(_given(term, others)) for term in products - others)


def _given(term: int, products: Iterable[int]) -> list[int]:
    """What is left of the products where `term` holds."""
    opposite = ((term & _ZEROS) << 1) | ((term >> 1) & _ZEROS)
    return [other & ~term for other in products if not other & opposite]


def _always(products: list[int]) -> bool:
    """Whether a sum of products is 1 everywhere, by splitting on an input of its shortest product."""
    if not products or 0 in products:
        return bool(products)
    literal = (min(products, key=int.bit_count).bit_length() - 1) ^ 1
    return _always(_given(1 << literal, products)) and _always(_given(1 << (literal ^ 1), products))
