"""Converts between programs and the lists of codes that the compiled editor works on."""

from collections.abc import Sequence
from itertools import pairwise

from gomea.boolean.gates import AND, NOT, OR, XOR, variable
from gomea.core.program import Primitive, Program

_GATES = {-1: AND, -2: OR, -3: XOR}
_CODES = {gate: code for code, gate in _GATES.items()}


def decoded(codes: Sequence[int]) -> Program:
    prefix: list[Primitive] = []
    for code in codes:
        prefix += [_GATES[code]] if code < 0 else [NOT] * (code & 1) + [variable(code >> 1)]
    return Program(tuple(prefix))


def encoded(program: Program) -> list[int]:
    """The inverse of `decoded`."""
    return [
        _CODES[primitive] if primitive.arity else 2 * int(primitive.name[1:]) + (before == NOT)
        for before, primitive in pairwise((None, *program.prefix))
        if primitive is not None and primitive != NOT
    ]
