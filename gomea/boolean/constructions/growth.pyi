import numpy as np
from numpy.typing import NDArray

from gomea.boolean.cases import Words
from gomea.boolean.formats.cover import Bytes
from gomea.boolean.guided.graph import FormulaGraph

def decision_tree(
    on: Words, off: Words, graph: FormulaGraph, inputs: list[int], most_literals: float
) -> tuple[int | None, NDArray[np.float64]]: ...
def literal_factoring(cubes: Bytes, graph: FormulaGraph, inputs: list[int]) -> int: ...
