"""Final quality in rounded figures, as both the report and the terminal show it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gomea.report.markup import UNKNOWN
from gomea.report.rounding import digits_to_tell_apart, rounded
from gomea.report.statistics.quality import Quality, visible_range
from gomea.report.statistics.rank_tests import RankTest

PLOT_KEY = "In a distribution, O is the median, = spans the middle half of the runs, and - the rest."
_PLOT_WIDTH = 21


class QualityLine(NamedTuple):
    problem: str
    size: float | None
    measure: str
    algorithm: str
    median: str
    quartiles: str
    range: str
    plot: str  # such as |--==O===---|, on a scale that the algorithms on one instance share
    p: str  # corrected, against the best algorithm


def quality_lines(rows: Iterable[Quality], tests: Iterable[RankTest]) -> Iterator[QualityLine]:
    contests: defaultdict[object, tuple[list[Quality], list[RankTest]]] = defaultdict(lambda: ([], []))
    for row in rows:
        contests[row.problem, row.size, row.measure][0].append(row)
    for test in tests:
        contests[test.problem, test.size, test.measure][1].append(test)
    for rivals, own_tests in contests.values():
        if rivals:
            yield from _contest(rivals, own_tests)


def _contest(rivals: Sequence[Quality], tests: Sequence[RankTest]) -> Iterator[QualityLine]:
    """The lines of one instance and measure."""
    wins, p_values = dict.fromkeys((row.algorithm for row in rivals), 0.0), {}
    for test in tests:
        wins[test.algorithm_a] += test.a12
        wins[test.algorithm_b] += 1 - test.a12
        p_values[frozenset((test.algorithm_a, test.algorithm_b))] = rounded(test.p_holm)
    best = max(rivals, key=lambda row: wins[row.algorithm])  # by rank, since medians often tie
    near_one = ([1, value] for row in rivals for value in row.five_numbers)  # an R² of 0.9999 is not 1
    digits = max(map(digits_to_tell_apart, [[row.median for row in rivals], *near_one]))
    low, high = visible_range(rivals)
    for row in rivals:
        least, lower, median, upper, most = (rounded(value, digits) for value in row.five_numbers)
        p = "best" if row is best and p_values else p_values.get(frozenset((row.algorithm, best.algorithm)), UNKNOWN)
        figures = median, f"{lower} to {upper}", f"{least} to {most}", _box_plot(row, low, high), p
        yield QualityLine(row.problem, row.size, row.measure, row.algorithm, *figures)


def _box_plot(row: Quality, low: float, high: float) -> str:
    shares = ((min(max(value, low), high) - low) / (high - low) if high > low else 0.5 for value in row.five_numbers)
    least, lower, median, upper, most = (round((share if share >= 0 else 0) * (_PLOT_WIDTH - 1)) for share in shares)
    marks = (
        "O" if at == median else "=" if lower <= at <= upper else "-" if least <= at <= most else " "
        for at in range(_PLOT_WIDTH)
    )
    return f"|{''.join(marks)}|"
