"""The islands that look for a short law: for the target itself, and for functions of it.

On precise data the main island fills with approximations that have many constants and never turn into the law. So
these islands charge much more for a constant.
A root or a quotient of sums is hard to approach step by step, but its square or its inverse is a plain sum.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

from gomea.core.budget import Budget
from gomea.regression.annealing.islands import Island, Regime
from gomea.regression.annealing.openings import power_laws
from gomea.regression.annealing.sample import RowSample, TrainingRows
from gomea.regression.annealing.trees import entries_of, pack, tree_of, unpack
from gomea.regression.models.model import Model
from gomea.regression.models.simplification import simplified

_REGIME = Regime(
    hot=5, cold=0.7, restart_chance=0.5, wander_chance=0.5, constant_nodes=5, constant_score=0.5, memory=3e5
)
_ROWS = 128  # A law holds on every row, so a few are enough to find it.
_MOST_NODES = 32
_WIDEST_RATIO = 1e7  # of two values of the target, such that floats can hold their squares
# By power of the target, where 0 is its logarithm: what gives the target back, and the operators that this needs.
_INVERSES = {
    2: ("sqrt(y)", {"sqrt"}),
    0: ("exp(y)", {"exp"}),
    -1: ("1/y", {"div"}),
    -2: ("1/sqrt(y)", {"div", "sqrt"}),
}


def law_islands(rows: TrainingRows, operators: Sequence[str], max_nodes: int, budget: Budget) -> list[Island]:
    """An island occurs in the list as often as it is to be drawn."""
    if rows.logistic or not rows.varies:
        return []

    def island_for(sample: RowSample) -> Island:
        sample = replace(sample, target_deviation=inf)  # The way to a law leads through formulas that overshoot.
        island = Island(sample, _REGIME, operators, min(max_nodes, _MOST_NODES), budget)
        laws = [simplified(law, operators) for law in power_laws(sample, operators)]
        island.openings = [
            pack(entries) for law in laws if law.nodes <= island.max_nodes and (entries := entries_of(law))
        ]
        return island

    plain, transformed = island_for(rows.sample(_ROWS)), []
    low, high = rows.target.min(), rows.target.max()
    for power, (inverse, needed) in _INVERSES.items() if low > 0 or high < 0 else ():
        if needed <= set(operators) and (power == 0 or 1 / _WIDEST_RATIO < low / high < _WIDEST_RATIO):
            transformed.append(island := island_for(rows.transformed_sample(_ROWS, power)))
            island.inverse = unpack(tree_of(Model.parse(inverse if low > 0 else f"-({inverse})", ["y"]).program))[:-1]
    return [plain] * max(1, len(transformed)) + transformed
