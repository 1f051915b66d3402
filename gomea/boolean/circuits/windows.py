"""Takes a circuit apart into windows, which are small circuits of their own, and puts better ones in their place."""

from typing import NamedTuple

import numpy as np

from gomea.boolean.circuits.partition import partition
from gomea.boolean.circuits.wiring import Ints, Wiring
from gomea.core.rng import Rng

Matches = list[tuple[int, int]]  # pairs of literals, one in the old circuit and one in the new


class Window(NamedTuple):
    leaves: Ints  # the signals of the whole circuit that are its inputs
    roots: Ints  # those that are its outputs: its gates that are read from outside
    wiring: Wiring


def windows_of(whole: Wiring, most_leaves: int, most_gates: int, rng: Rng) -> list[Window]:
    """Every gate that an output needs is in one window, and each window comes after those that it reads."""
    groups = partition(whole, most_leaves, most_gates, rng)
    is_root = np.zeros(1 + whole.inputs + whole.size, bool)
    is_root[whole.drivers >> 1] = is_root[[leaf for leaves, _ in groups for leaf in leaves]] = True
    local = np.zeros(len(is_root), np.intc)  # per signal, its literal in the latest window
    windows = []
    for leaves, gates in groups:
        signals = np.array(leaves + gates, np.intc)
        local[signals] = np.arange(2, 2 * len(signals) + 2, 2)
        inner = signals[len(leaves) :]
        roots = inner[is_root[inner]]
        wiring = Wiring(len(leaves), _rewired(whole.gates[inner - (1 + whole.inputs)], local), local[roots])
        windows.append(Window(signals[: len(leaves)], roots, wiring))
    return windows


def joined(whole: Wiring, windows: list[Window], parts: list[Wiring]) -> tuple[Wiring, list[Matches]]:
    """The circuit with a part in place of each window; and per window, the old and the new literal of each root."""
    literals = 2 * np.arange(1 + whole.inputs + whole.size, dtype=np.intc)  # per old signal, its new literal
    gates, matches, signals = [whole.gates[:0]], [], 1 + whole.inputs
    for window, part in zip(windows, parts, strict=True):
        local = np.concatenate([[0], literals[window.leaves], 2 * np.arange(signals, signals + part.size)])
        gates.append(_rewired(part.gates, local))
        literals[window.roots] = new_roots = _renamed(part.drivers, local)
        matches.append([*zip((2 * window.roots).tolist(), new_roots.tolist(), strict=True)])
        signals += part.size
    return Wiring(whole.inputs, np.concatenate(gates), _renamed(whole.drivers, literals)), matches


def _renamed(literals: Ints, by_signal: Ints) -> Ints:
    return np.asarray(by_signal[literals >> 1] ^ (literals & 1), np.intc)


def _rewired(gates: Ints, by_signal: Ints) -> Ints:
    copy = gates.copy()
    copy[:, 1:] = _renamed(gates[:, 1:], by_signal)
    return copy
