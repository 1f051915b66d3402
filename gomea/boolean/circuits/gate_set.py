"""The user's gates: what they cost, and how a circuit under search is written in them."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from gomea.boolean.constructions.restricted import is_complete
from gomea.boolean.formats.netlist import Gate, Netlist
from gomea.core.options import Integer, Subset

# A circuit as the annealer takes it: the kind and two operands of each gate, then the literal of each output.
Code = NDArray[np.intc]

CIRCUIT_GATES = Subset("and", "or", "not", "nand", "nor", "xor", "xnor")
MAX_DEPTH = Integer(0, 1_000_000)

KINDS = ("and", "nand", "nor", "or", "xor", "xnor")  # a kind's position is its code; graph.pxd explains the bits
NEGATES_RESULT, NEGATES_OPERANDS, IS_XOR = 1, 2, 4
_IMPOSSIBLE = 100_000  # the cost of an inverter that the gates cannot make: no move gains that much


class GateSet:
    def __init__(self, names: Collection[str]) -> None:
        self.names = tuple(names)
        self.complete = is_complete(names)
        self.allowed = [kind for kind, name in enumerate(KINDS) if name in names]
        self.free_negation = "not" in names
        self.inverter = next((name for name in ("nand", "nor", "xor", "xnor") if name in names), None)
        self.inverter_cost = 0 if self.free_negation else 1 if self.inverter else _IMPOSSIBLE
        # Where negation is free, one kind of AND and one of XOR stand for all.
        self.searched = sorted({kind & IS_XOR for kind in self.allowed}) if self.free_negation else self.allowed
        self.has_xor = any(kind & IS_XOR for kind in self.allowed)

    def admits(self, netlist: Netlist) -> bool:
        """Whether the netlist is written in these gates as it stands."""
        literals = [*(operand for gate in netlist.gates for operand in gate.operands), *netlist.drivers]
        negates = any(literal & 1 for literal in literals if literal > 1)
        return all(gate.kind in self.names for gate in netlist.gates) and (self.free_negation or not negates)

    def netlist(self, code: Code, inputs: Sequence[str], outputs: Sequence[str]) -> Netlist:
        """Where negation is not free, each negated signal gets one inverter."""
        gates: list[Gate] = []
        literals = list(range(0, 2 * len(inputs) + 2, 2))
        inverters = {1: 1}

        def add(name: str, first: int, second: int) -> int:
            gates.append(Gate(name, (min(first, second), max(first, second))))
            return 2 * (len(inputs) + len(gates))

        def translated(literal: int) -> int:
            literal = int(literals[literal >> 1] ^ (literal & 1))
            if self.free_negation or literal % 2 == 0:
                return literal
            if literal not in inverters:
                assert self.inverter is not None
                plain = literal ^ 1
                inverters[literal] = add(self.inverter, plain, {"xor": 1, "xnor": 0}.get(self.inverter, plain))
            return inverters[literal]

        for kind, *operands in code[: -len(outputs)].reshape(-1, 3).tolist():
            first, second = map(translated, operands)
            if self.free_negation:
                kind, first, second, negated = fitted(kind, first, second, self.allowed)
                literals.append(add(KINDS[kind], first, second) ^ negated)
            else:
                literals.append(add(KINDS[kind], first, second))
        drivers = tuple(map(translated, code[-len(outputs) :].tolist()))
        return Netlist(tuple(inputs), tuple(gates), tuple(outputs), drivers)


def fitted(base: int, first: int, second: int, kinds: Sequence[int]) -> tuple[int, int, int, int]:
    """A plain AND or XOR as the one of these kinds that needs the fewest negations.

    Returns the kind, its operands, and 1 if its result must be negated.
    """
    if base & IS_XOR:
        negated = (first ^ second) & 1
        kind = IS_XOR + negated if IS_XOR + negated in kinds else IS_XOR + 1 - negated
        return kind, first & ~1, second & ~1, negated ^ (kind & NEGATES_RESULT)
    preferred = (2, 3, 0, 1) if first & second & 1 else (0, 1, 2, 3)
    kind = next(kind for kind in preferred if kind in kinds)
    return kind, first ^ (kind >> 1), second ^ (kind >> 1), kind & NEGATES_RESULT
