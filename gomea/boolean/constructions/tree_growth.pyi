import numpy as np
from numpy.typing import NDArray

from gomea.boolean.cases import Words
from gomea.boolean.guided.graph import FormulaGraph

def grow(
    on: Words, off: Words, graph: FormulaGraph, inputs: list[int], most_literals: float
) -> tuple[int | None, NDArray[np.float64]]: ...
