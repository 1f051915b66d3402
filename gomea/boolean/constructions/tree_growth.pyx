"""Grows a decision tree on rows of packed input patterns."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memset

from gomea.boolean.guided.graph cimport MUX, FormulaGraph

import numpy as np

cdef enum:
    MOST_INPUTS = 1024
    TOO_LARGE = 0x7fffffff  # in place of an edge

cdef uint64_t SPREAD[256]  # bit i of the index in byte i, so that one addition counts eight inputs
SPREAD[:] = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.uint64).tolist()


cdef struct Rows:
    uint64_t* words  # one input pattern after another
    Py_ssize_t count


def grow(uint64_t[:, ::1] on, uint64_t[:, ::1] off, FormulaGraph graph not None, list inputs, double most_literals):
    """The tree's edge in the graph, or None if it has too many literals; and how much each input helped.

    `inputs` has the edge for each bit of a row. It reorders the rows. Neither set is empty, and they share none.
    """
    cdef Grower grower = Grower(graph, inputs, on.shape[1], most_literals)
    edge = grower.split(Rows(&on[0, 0], on.shape[0]), Rows(&off[0, 0], off.shape[0]))
    return None if edge == TOO_LARGE else edge, np.asarray(grower.importance)


@cython.final
cdef class Grower:
    cdef FormulaGraph graph
    cdef int inputs, width
    cdef list edges  # of the inputs
    cdef double literals_left
    cdef dict tests  # by input and branches; equal branches get one edge, so that a test between them vanishes
    cdef double[::1] importance
    cdef int64_t on_ones[MOST_INPUTS]
    cdef int64_t off_ones[MOST_INPUTS]

    def __init__(self, FormulaGraph graph, list inputs, int width, double most_literals):
        if len(inputs) > min(MOST_INPUTS, 64 * width):
            raise ValueError("too many inputs")
        self.graph, self.inputs, self.width, self.literals_left = graph, len(inputs), width, most_literals
        self.edges, self.tests, self.importance = [graph.checked(edge) for edge in inputs], {}, np.zeros(len(inputs))

    cdef int split(self, Rows on, Rows off) except -1:
        if not on.count or not off.count:
            return on.count > 0
        PyErr_CheckSignals()
        cdef int chosen = self.best_input(on, off)
        cdef Rows on_high = self.take_ones(&on, chosen), off_high = self.take_ones(&off, chosen)
        cdef int high = self.split(on_high, off_high)
        cdef int low = high if high == TOO_LARGE else self.split(on, off)
        if low == TOO_LARGE:
            return low
        key = chosen, high, low
        if key not in self.tests:
            self.tests[key] = self.graph.make(MUX, self.edges[chosen], high, low)
        cdef int edge = self.tests[key]
        self.literals_left -= self.graph.at(edge).literals - self.graph.at(high).literals - self.graph.at(low).literals
        return TOO_LARGE if self.literals_left < 0 else edge

    cdef int best_input(self, Rows on, Rows off) except -1:
        """By chi-squared, which ranks splits as Gini impurity does."""
        cdef int index, chosen = -1
        cdef double ones, lead, score, best = -1, total = on.count + off.count
        self.count_ones(on, self.on_ones)
        self.count_ones(off, self.off_ones)
        for index in range(self.inputs):
            ones = self.on_ones[index] + self.off_ones[index]
            if 0 < ones < total:
                lead = self.on_ones[index] * off.count - self.off_ones[index] * on.count
                score = lead * lead / (ones * (total - ones))
                if score > best:
                    chosen, best = index, score
        if chosen < 0:
            raise ValueError("a row is both on and off")
        # Squared, so that one clear split outweighs the many that only fit chance.
        self.importance[chosen] += (best * total / (<double>on.count * off.count)) ** 2
        return chosen

    cdef void count_ones(self, Rows rows, int64_t* ones) noexcept:
        cdef uint64_t lanes[MOST_INPUTS >> 3]
        cdef Py_ssize_t start = 0, row, at, used = (self.inputs + 7) // 8
        cdef const uint8_t* pattern
        memset(ones, 0, self.inputs * sizeof(int64_t))
        while start < rows.count:
            memset(lanes, 0, used * sizeof(uint64_t))
            for row in range(start, min(start + 255, rows.count)):
                pattern = <const uint8_t*>(rows.words + row * self.width)
                for at in range(used):
                    lanes[at] += SPREAD[pattern[at]]
            for at in range(self.inputs):
                ones[at] += (<uint8_t*>lanes)[at]
            start += 255

    cdef Rows take_ones(self, Rows* rows, int index) noexcept:
        """Moves the rows in which an input is 1 to the front, returns them, and leaves the others in `rows`."""
        cdef Rows ones = Rows(rows.words, 0)
        cdef Py_ssize_t row, at
        cdef uint64_t* pattern
        for row in range(rows.count):
            pattern = ones.words + row * self.width
            if (pattern[index >> 6] >> (index & 63)) & 1:
                for at in range(self.width):
                    pattern[at], rows.words[at] = rows.words[at], pattern[at]
                rows.words += self.width
                ones.count += 1
        rows.count -= ones.count
        return ones
