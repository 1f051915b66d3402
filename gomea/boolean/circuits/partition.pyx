"""Cuts a circuit into groups of gates that read few signals from outside, their leaves."""

cimport cython

from gomea.core.rng cimport Rng

import numpy as np

cdef enum:
    MOST_READERS = 32  # of a signal that are looked at, so that a signal with thousands costs no more


def partition(wiring, int most_leaves, int most_gates, Rng rng not None):
    """The leaves and the gates of each group, as lists of signals. Each group comes after those that it reads.

    The walk from the outputs is depth first, and takes another order each time.
    """
    cdef Cutter cutter = Cutter(wiring, most_leaves, most_gates)
    cdef int signal, side
    # Outputs that are neighbours tend to share gates, so they stay neighbours.
    cdef list pending = (np.roll(wiring.drivers, rng.below(len(wiring.drivers))) >> 1).tolist()
    if rng.below(2):
        pending.reverse()
    while pending:
        signal = pending.pop()
        if cutter.placed[abs(signal)]:
            continue
        if signal < 0:  # its operands have been placed
            cutter.place(-signal)
        else:
            side = rng.below(2)
            pending += (-signal, cutter.operands[2 * signal + side], cutter.operands[2 * signal + 1 - side])
    return [group for group in cutter.groups if group[1]]


@cython.final
cdef class Cutter:
    cdef int most_leaves, most_gates
    cdef int[::1] operands  # two signals per signal; a position in it is a wire into a gate
    cdef int[::1] first_wire, next_wire  # the wires that read each signal, as a linked list that ends in 0
    cdef int[::1] placed  # per signal: it is no gate, or is in a group
    cdef int[::1] last_group  # per signal, the number from 1 of the last group in which it is a leaf or a gate
    cdef list groups, leaves, gates  # the last two are those of the last group

    def __init__(self, wiring, int most_leaves, int most_gates):
        cdef int wire, first_gate = 1 + wiring.inputs, signals = first_gate + wiring.size
        self.most_leaves, self.most_gates, self.groups = most_leaves, most_gates, []
        self.operands = np.append(np.zeros(2 * first_gate, np.intc), wiring.gates[:, 1:] >> 1)
        self.first_wire, self.placed, self.last_group = np.zeros((3, signals), np.intc)
        self.next_wire = np.zeros(2 * signals, np.intc)
        self.placed[:first_gate] = True
        for wire in range(2 * signals - 1, 2 * first_gate - 1, -1):
            self.next_wire[wire], self.first_wire[self.operands[wire]] = self.first_wire[self.operands[wire]], wire
        self.open_group()

    cdef open_group(self):
        self.leaves, self.gates = [], []
        self.groups.append((self.leaves, self.gates))
        self.last_group[0] = len(self.groups)  # the constant is no leaf

    cdef bint is_inside(self, int signal) noexcept:
        return self.last_group[signal] == len(self.groups)

    cdef place(self, int gate):
        # Gates that need no further leaf come with it: they are what the others can share.
        cdef int signal, first = self.operands[2 * gate], second = self.operands[2 * gate + 1]
        cdef int fresh = (not self.is_inside(first)) + (second != first and not self.is_inside(second))
        cdef list pending = []
        if len(self.leaves) + fresh > self.most_leaves or len(self.gates) >= self.most_gates:
            self.open_group()
        for signal in first, second:
            if not self.is_inside(signal):
                self.enter(signal, self.leaves, pending)
        pending.append(gate)
        while pending and len(self.gates) < self.most_gates:
            signal = pending.pop()
            first, second = self.operands[2 * signal], self.operands[2 * signal + 1]
            if not self.placed[signal] and self.is_inside(first) and self.is_inside(second):
                self.placed[signal] = True
                self.enter(signal, self.gates, pending)

    cdef enter(self, int signal, list members, list readers):
        cdef int wire = self.first_wire[signal]
        members.append(signal)
        self.last_group[signal] = len(self.groups)
        for _ in range(MOST_READERS):
            if wire == 0:
                break
            readers.append(wire >> 1)
            wire = self.next_wire[wire]
