"""The constants of a finished formula: exact or short, where the data cannot tell the difference."""

import math
from collections.abc import Iterator

from gomea.core.program import Program
from gomea.regression.annealing.trees import PackedNode, Tree, pack, unpack
from gomea.regression.annealing.tuner import EXACT_ERROR, Tuner
from gomea.regression.models.notation import NAMED_CONSTANTS
from gomea.regression.models.operators import with_constants

_TUNING_STEPS = 20
_VALLEY_STEPS = 500  # A far optimum can lie along a curved valley, as in a*exp(b/x).
_MOST_GUESSED = 6  # A start with more constants comes from an earlier fit, so their scales are right.
_SIGNIFICANT = 7.0  # a rise of the loss, in variances of the noise, that chance explains once in a hundred times
_ROUNDING_SHARE = 3e-4  # of the loss, which rounding may add
_FRACTIONS = [top / bottom for bottom in (2, 4, 5, 8, 10) for top in range(1, 2 * bottom)]


def _exact_values(value: float, deviation: float) -> Iterator[float]:
    """The exact values to try for a constant with that standard deviation, plainest first.

    The closer together the numbers of a kind lie, the more precisely a constant must be known to be taken for one.
    """
    size = abs(value)
    yield from (0.0, math.copysign(1, value))  # these save nodes
    if deviation < 0.02 * min(size, 2):
        yield round(2 * value) / 2
    if deviation < 0.002 * size:
        for kind in (_FRACTIONS, NAMED_CONSTANTS):
            yield math.copysign(min(kind, key=lambda exact: abs(exact - size)), value)


def within_float_digits(program: Program) -> Program:
    """Rounds constants to the nine digits that tell any two floats apart. Named ones, such as pi, stay."""
    return with_constants(program, lambda value: value if abs(value) in NAMED_CONSTANTS else float(f"{value:.9g}"))


def with_best_scales(tuner: Tuner, tree: Tree) -> Tree:
    """Tunes a guess, also from other signs and powers of ten of each constant. Those must halve the loss to win."""
    best, lowest, _ = tuner.fit(tree, _TUNING_STEPS)
    guess = unpack(tree)
    places = [at for at, entry in enumerate(guess) if entry.constant]
    for at in places if len(places) <= _MOST_GUESSED else ():
        for constant in [guess[at].constant * sign * 10**power for power in range(-5, 6) for sign in (1, -1)]:
            trial = [*guess[:at], guess[at]._replace(constant=constant, fixed=True), *guess[at + 1 :]]
            trial = [entry._replace(fixed=False) for entry in unpack(tuner.fit(pack(trial), _TUNING_STEPS)[0])]
            tuned, loss, _ = tuner.fit(pack(trial), _TUNING_STEPS)
            if loss < lowest / 2 - EXACT_ERROR * tuner.sample.constant_loss:
                best, lowest = tuned, loss
    return tuner.fit(best, _VALLEY_STEPS)[0]


class ConstantFitter:
    """Tunes a formula on a tuner's rows, and then simplifies its constants."""

    def __init__(self, tuner: Tuner, entries: list[PackedNode]) -> None:
        self._tuner = tuner
        self.entries, self.loss, self.log_error = self._tuned(entries, _TUNING_STEPS)
        self._curvatures = tuner.curvatures() if self.loss < math.inf else {}
        sample = tuner.sample
        self._floor = EXACT_ERROR * sample.constant_loss
        self._noise = 1.0 if sample.logistic else self.loss / max(1, sample.rows - len(self._curvatures))

    def _tuned(self, entries: list[PackedNode], steps: int) -> tuple[list[PackedNode], float, float]:
        tree, loss, log_error = self._tuner.fit(pack(entries), steps)
        # A fixed constant keeps the digits that a float lacks.
        return [old if old.fixed else new for old, new in zip(entries, unpack(tree), strict=True)], loss, log_error

    def make_exact(self) -> bool:
        """Fixes constants at values such as 1, 0.5 or pi, one at a time, tuning the others. False if it fixed none."""
        allowed, tried = _SIGNIFICANT * self._noise + self._floor, set[int]()
        while options := sorted(self._options(allowed, tried)):
            _, at, exact = options[0]
            tried.add(at)
            trial = list(self.entries)
            trial[at] = trial[at]._replace(constant=exact, fixed=True)
            entries, loss, log_error = self._tuned(trial, _TUNING_STEPS)
            if loss <= self.loss + allowed:
                self.entries, self.loss, self.log_error = entries, loss, log_error
                self._curvatures = self._tuner.curvatures()
        return any(entry.fixed for entry in self.entries)

    def _options(self, allowed: float, tried: set[int]) -> Iterator[tuple[int, int, float]]:
        for at, (_, curvature) in self._curvatures.items():
            if at not in tried and curvature > 0:
                value = self.entries[at].constant
                deviation = math.sqrt(allowed / _SIGNIFICANT / curvature)
                for rank, exact in enumerate(_exact_values(value, deviation)):
                    if curvature * (exact - value) ** 2 <= allowed:
                        yield rank, at, exact
                        break

    def shorten(self) -> None:
        """Rounds the other constants to as few digits as keep the loss, and the formula defined."""
        allowed = max(_ROUNDING_SHARE * self.loss, 0.5 * self._noise) + 0.3 * self._floor
        for share in (1 / max(1, len(self._curvatures)), 1e-4):
            trial = [
                entry if entry.fixed else entry._replace(constant=self._rounded(at, share * allowed), fixed=True)
                for at, entry in enumerate(self.entries)
            ]
            loss = self._tuner.loss_of(pack(trial))
            if loss <= self.loss + 3 * allowed:
                self.entries, self.loss = trial, loss
                return

    def _rounded(self, at: int, allowed: float) -> float:
        value = self.entries[at].constant
        curvature = self._curvatures[at][0] if at in self._curvatures else None
        for digits in range(2, 8):
            short = float(f"{value:.{digits}g}")
            if short == value or (curvature is not None and curvature * (short - value) ** 2 <= allowed):
                break
        return short
