"""Fits cases with an XOR of products of few inputs. No chain of small gains leads to such a function."""

from functools import reduce
from itertools import combinations
from math import comb
from operator import and_

from gomea.boolean.cases import Cases
from gomea.boolean.guided.graph import FormulaGraph
from gomea.core.budget import Budget

MOST_PRODUCTS = 1024  # to choose from; elimination takes time by their square
FITTED_CASES = 2 * MOST_PRODUCTS  # so that a fit is no accident


def polynomial(graph: FormulaGraph, cases: Cases, budget: Budget) -> int | None:
    """The edge of a polynomial over GF(2) that fits the first cases, by Gaussian elimination; None if there is none."""
    rows = cases.care, cases.target, *cases.inputs
    care, target, *inputs = (int.from_bytes(row[: FITTED_CASES // 64].tobytes()) for row in rows)
    products: list[tuple[int, ...]] = []
    # By their highest bit: XORs of products, as their output and as the set of those products.
    basis: dict[int, tuple[int, int]] = {}

    def eliminated(output: int, used: int) -> tuple[int, int]:
        budget.spend(50 * len(basis))
        while (pivot := basis.get(output.bit_length())) is not None:
            output, used = output ^ pivot[0], used ^ pivot[1]
        return output, used

    for degree in range(len(inputs) + 1):
        if len(products) + comb(len(inputs), degree) > MOST_PRODUCTS:
            break
        for product in combinations(range(len(inputs)), degree):
            output, used = eliminated(reduce(and_, (inputs[factor] for factor in product), care), 1 << len(products))
            products.append(product)
            if output:
                basis[output.bit_length()] = output, used
        unexplained, used = eliminated(target, 0)
        if not unexplained:
            return _xor_of(graph, [product for index, product in enumerate(products) if (used >> index) & 1])
    return None


def _xor_of(graph: FormulaGraph, products: list[tuple[int, ...]]) -> int:
    terms = [reduce(lambda edge, factor: graph.join("AND", edge, 2 + 2 * factor), product, 1) for product in products]
    while len(terms) > 1:  # A balanced tree, since a gate set without XOR repeats both operands of each.
        terms.append(graph.join("XOR", terms.pop(0), terms.pop(0)))
    return terms[0] if terms else 0
