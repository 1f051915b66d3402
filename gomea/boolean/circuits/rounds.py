"""Shrinks a circuit that is too wide or too large for one table, in rounds of windows. Every round is proved."""

import math
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from gomea.boolean.circuits.balancing import shallower
from gomea.boolean.circuits.builder import in_gate_set, searchable
from gomea.boolean.circuits.chain import Chain, Goal
from gomea.boolean.circuits.effort import Effort, Meters, Quota
from gomea.boolean.circuits.gate_set import GateSet
from gomea.boolean.circuits.specification import WindowSpecification
from gomea.boolean.circuits.verification import proved_in_steps
from gomea.boolean.circuits.windows import Matches, Window, joined, windows_of
from gomea.boolean.circuits.wiring import IS_XOR, Ints, Timing, Wiring
from gomea.core.rng import Rng
from gomea.workers.mapping import map_unordered
from gomea.workers.messages import Channel
from gomea.workers.pool import ProcessPool

LEAVES = (16,)  # the most of a window, in turn

_MOST_GATES = 400  # of a window
_MOVES_PER_GATE = (10, 20, 40, 40, 80, 80, 80, 80, 160)  # in the first rounds, and then as in the last of those
_HEAT = 0.3
_WINDOWS_PER_TASK = 16
_CONFLICTS = 100_000  # for the proof of one window; a round that needs more is dropped
_PROOF_PER_PARTITION = 8  # joining and proving take up to this many times as long as cutting


class _Part(NamedTuple):
    wiring: Wiring
    timing: Timing | None
    quota: Quota
    seed: int


def rounds(given: Wiring, gate_set: GateSet, max_depth: int | None, effort: Effort, rng: Rng) -> Iterator[Wiring]:
    """Yields circuits in the user's gates, at least one, each proved equal to the one before and no worse."""
    if not gate_set.has_xor and (given.gates[:, 0] & IS_XOR).any():  # too great a change for one proof
        windows = windows_of(given, LEAVES[0], _MOST_GATES, rng)
        spelt, matches = joined(given, windows, [searchable(window.wiring, gate_set) for window in windows])
        given = _proved(given, spelt, matches)
    yield (whole := _tidied(given, gate_set))
    work = partial(_improve_all, gate_set, effort.meters())
    with closing(ProcessPool()) as pool:
        for number in count():
            if effort.exhausted or not whole.size:
                return
            began = effort.clock()
            windows = windows_of(whole, LEAVES[number % len(LEAVES)], _MOST_GATES, rng)
            seconds = 0.85 * (effort.seconds_left - _PROOF_PER_PARTITION * (effort.clock() - began))
            if seconds < 0.01:
                return
            moves = min(_MOVES_PER_GATE[: number + 1][-1] * whole.size, effort.moves - effort.moves_made)
            parts = _parts(whole, windows, max_depth, Quota(moves, seconds, effort.clock() + seconds), rng)
            size = min(_WINDOWS_PER_TASK, math.ceil(len(parts) / effort.workers / 4))
            tasks = [parts[start : start + size] for start in range(0, len(parts), size)]
            finished = dict(map_unordered(work, tasks, effort.workers, interrupted=effort.interrupted, pool=pool))
            outcomes = [outcome for index in range(len(tasks)) for outcome in finished[index]]
            # A window that needs no move still counts one, or the rounds would never end.
            effort.moves_made += max(1, sum(moves for _, moves in outcomes))
            changed, matches = joined(whole, windows, [part for part, _ in outcomes])
            if proved_in_steps(whole, changed, matches, _CONFLICTS):
                yield (whole := min(_tidied(changed, gate_set), whole, key=lambda each: each.cost(max_depth)))


def _tidied(wiring: Wiring, gate_set: GateSet) -> Wiring:
    """In the user's gates, with none dead or made twice."""
    return _proved(wiring, in_gate_set(searchable(wiring, gate_set), gate_set), [])


def _proved(old: Wiring, new: Wiring, steps: list[Matches]) -> Wiring:
    if not proved_in_steps(old, new, steps, _CONFLICTS):
        raise AssertionError("a circuit failed its check; please report this with the input")
    return new


def _parts(whole: Wiring, windows: list[Window], max_depth: int | None, quota: Quota, rng: Rng) -> list[_Part]:
    """The moves are shared out by gates."""
    allowed = None if max_depth is None else _allowed_depths(whole, max_depth)
    ends = np.cumsum([0, *(window.wiring.size for window in windows)])
    shares = np.diff(ends * int(quota.moves) // ends[-1]).tolist()
    return [
        _Part(
            window.wiring,
            None if allowed is None else Timing(allowed[window.leaves], allowed[window.roots]),
            quota._replace(moves=moves),
            rng.bits(),
        )
        for window, moves in zip(windows, shares, strict=True)
    ]


def _allowed_depths(whole: Wiring, max_depth: int) -> Ints:
    """Stretches the longest path through each signal to the limit, so that windows share its slack or its excess."""
    below, above = whole.levels().astype(np.int64), -whole.required_levels(np.zeros_like(whole.drivers))
    return np.asarray(below * max_depth // np.maximum(below + above, 1), np.intc)


def _improve_all(gate_set: GateSet, meters: Meters, parts: list[_Part], channel: Channel) -> list[tuple[Wiring, int]]:
    """Each part's best circuit, and the moves spent on it."""

    def stopped() -> bool:
        return meters.clock() >= parts[0].quota.deadline or channel.interrupted()

    def improved(part: _Part) -> tuple[Wiring, int]:
        if not part.quota.moves or stopped():
            return part.wiring, 0
        goal = Goal(WindowSpecification(part.wiring, np.random.default_rng(part.seed)), gate_set, part.timing)
        start = searchable(part.wiring, gate_set)
        if part.timing is not None:
            start = shallower(start, part.timing, gate_set, stopped)
        best = Chain(goal, start, None, part.seed, meters).run(_HEAT, part.quota, channel)
        return best.wiring, best.moves

    return [*map(improved, parts)]
