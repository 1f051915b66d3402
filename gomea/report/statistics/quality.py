"""How good the best programs are when runs end: what a study with a fixed budget compares."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gomea.report.csv_reading import LARGEST
from gomea.report.runs import Floats, RunGroup, by_instance
from gomea.report.statistics.estimates import quantile

# 1 where more is better, and -1 where less is.
QUALITY_SIGNS = {"fitness": 1, "test_r2": 1, "gates": -1}
_REACH = 3  # how far a plot goes beyond the quartiles, in multiples of their span


class Quality(NamedTuple):
    problem: str
    size: float | None
    algorithm: str
    measure: str
    runs: int
    minimum: float
    lower_quartile: float
    median: float
    upper_quartile: float
    maximum: float

    @property
    def five_numbers(self) -> tuple[float, float, float, float, float]:
        return self.minimum, self.lower_quartile, self.median, self.upper_quartile, self.maximum


def final_values(group: RunGroup, measure: str) -> Floats | None:
    """Each run's value, or None if no row gives one. A failed run without one is the worst; a solved one is NaN."""
    values = group.values(measure)
    unknown = np.isnan(values)
    return None if unknown.all() else np.where(unknown & ~group.solved, -QUALITY_SIGNS[measure] * np.inf, values)


def quality_of(group: RunGroup, measure: str) -> Quality | None:
    if (values := final_values(group, measure)) is None:
        return None
    quantiles = (quantile(values, share) for share in (0, 0.25, 0.5, 0.75, 1))
    return Quality(group.problem, group.size, group.algorithm, measure, int((~np.isnan(values)).sum()), *quantiles)


def is_informative(rivals: Sequence[RunGroup], measure: str) -> bool:
    """Whether a measure says anything about an instance. Where every run succeeds, fitness does not."""
    known = [group for group in rivals if final_values(group, measure) is not None]
    return any(measure != "fitness" or not group.solved.all() for group in known)


def qualities(groups: Sequence[RunGroup]) -> Iterator[Quality]:
    for rivals in by_instance(groups):
        for measure in QUALITY_SIGNS:
            if is_informative(rivals, measure):
                yield from filter(None, (quality_of(group, measure) for group in rivals))


def visible_range(rivals: Sequence[Quality]) -> tuple[float, float]:
    """What a plot of the rivals spans. It leaves out far outliers, one of which would flatten all the boxes."""
    numbers = np.array([row.five_numbers for row in rivals])
    numbers[~(abs(numbers) <= LARGEST)] = np.nan
    if np.isnan(numbers).all():
        return 0.0, 0.0
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    box_low, box_high = np.fmin.reduce(numbers[:, 1:4], axis=None), np.fmax.reduce(numbers[:, 1:4], axis=None)
    if (reach := _REACH * (box_high - box_low)) > 0:
        low, high = max(low, box_low - reach), min(high, box_high + reach)
    return float(low), float(high)
