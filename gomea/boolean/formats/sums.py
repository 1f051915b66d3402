"""Sums of products, as BLIF files and PLAs have them, spelt out as gates of two inputs."""

from functools import cache

import numpy as np

from gomea.boolean.formats.cover import EITHER, OFF, ON
from gomea.boolean.formats.netlist import MOST_GATES, Gate, Netlist, too_many
from gomea.boolean.formats.table import Table


class GateList:
    """Its methods add gates, and return the literal of their result."""

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.gates: list[Gate] = []

    def add(self, kind: str, first: int, second: int) -> int:
        self.gates.append(Gate(kind, (first, second)))
        if len(self.gates) > MOST_GATES:
            raise too_many("gates", MOST_GATES)
        return 2 * (self.inputs + len(self.gates))

    def add_tree(self, kind: str, literals: list[int]) -> int:
        """The balanced AND or OR of any number of literals."""
        if len(literals) < 2:
            return literals[0] if literals else int(kind == "and")
        half = len(literals) // 2
        return self.add(kind, self.add_tree(kind, literals[:half]), self.add_tree(kind, literals[half:]))


def netlist_of_cubes(table: Table) -> Netlist:
    """The rows of a PLA as they stand. Don't-cares get whichever value that gives them."""
    cover, gates = table.cover, GateList(len(table.inputs))
    assert cover is not None
    listed = OFF if cover.unlisted == ON else ON

    @cache
    def product(row: int) -> int:
        fixed = np.flatnonzero(cover.cubes[row] != EITHER)
        return gates.add_tree("and", (2 * fixed + 2 + (cover.cubes[row, fixed] == OFF)).tolist())

    sums = (gates.add_tree("or", [*map(product, np.flatnonzero(marks == listed).tolist())]) for marks in cover.marks)
    drivers = tuple(literal ^ (listed == OFF) for literal in sums)
    return Netlist(table.inputs, tuple(gates.gates), table.outputs, drivers)
