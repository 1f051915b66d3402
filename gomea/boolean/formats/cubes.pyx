"""The loops over the rows of a PLA, of which a file may have millions."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

import numpy as np

from gomea.tabular.opening import malformed

cdef enum:
    OFF, ON, EITHER, UNSAID  # as in cover.py
    OUTPUT_OFF  # the character 3, which an input cannot have
    BLANK, LINE_BREAK, FOREIGN

cdef dict CHARACTERS = {"0": OFF, "14": ON, "-2": EITHER, "~": UNSAID, "3": OUTPUT_OFF, " \t\r\f\v|": BLANK}
cdef uint8_t[256] CODES = [
    next((code for characters, code in CHARACTERS.items() if chr(byte) in characters), FOREIGN) for byte in range(256)
]
CODES[ord("\n")] = LINE_BREAK
cdef uint64_t[4] HALVES = [0, 1, 1ULL << 32, 0]  # by code
# For each of the first six inputs, the bits of a word in whose patterns it is 1.
cdef uint64_t[6] ONES = [sum([1 << <object>bit for bit in range(64) if (bit >> index) & 1]) for index in range(6)]


@cython.final
cdef class RowReader:
    """Reads rows from one piece of text after another. A row may wrap, but it ends where a line does."""

    cdef Py_ssize_t inputs, width
    cdef Py_ssize_t filled  # the values of the current row so far
    cdef int64_t row_line  # on which that row starts

    def __init__(self, Py_ssize_t inputs, Py_ssize_t outputs):
        self.inputs, self.width = inputs, inputs + outputs

    def read(self, bytes text, int64_t line):
        """From UTF-8 text that starts on `line`: the codes of its inputs and outputs, and each new row's line."""
        cdef bytearray cubes = bytearray(len(text)), marks = bytearray(len(text))
        all_lines = np.empty(len(text) // self.width + 1, np.int64)
        cdef int64_t[::1] lines = all_lines
        cdef const unsigned char* characters = text
        cdef char* next_input = cubes
        cdef char* next_output = marks
        cdef Py_ssize_t at, rows = 0, filled = self.filled, inputs = self.inputs, width = self.width
        cdef uint8_t code
        for at in range(len(text)):
            code = CODES[characters[at]]
            if code == BLANK:
                continue
            if code <= EITHER and filled < inputs:
                if filled == 0:
                    self.row_line = lines[rows] = line
                    rows += 1
                next_input[0] = code
                next_input, filled = next_input + 1, filled + 1
            elif code == LINE_BREAK:
                line, filled = line + 1, 0 if filled == width else filled
            elif code == FOREIGN:
                foreign = text[at:].decode()[0]
                raise malformed(line, f"{foreign!r} cannot be in a row; allowed: 0, 1, - and, for an output, ~")
            elif filled == 0 or (filled < inputs and line == self.row_line):
                raise malformed(line, "an input can only be 0, 1 or -")
            elif not inputs <= filled < width:
                raise self.wrong_length()
            else:
                next_output[0] = OFF if code == OUTPUT_OFF else code
                next_output, filled = next_output + 1, filled + 1
        self.filled = filled
        return cubes[: next_input - <char*>cubes], marks[: next_output - <char*>marks], all_lines[:rows].copy()

    def finish(self):
        """Refuses a last row that is too short."""
        if self.filled:
            raise self.wrong_length()

    cdef wrong_length(self):
        sizes = f".i {self.inputs} and .o {self.width - self.inputs}"
        return malformed(self.row_line, f"the row does not have {self.width} values ({sizes})")


def union(const uint8_t[:, :] cubes, const uint8_t[:] marks, uint8_t mark):
    """The packed patterns that lie in any cube with this mark. The cubes have at most 24 inputs."""
    cdef Py_ssize_t row, index, inputs = cubes.shape[1]
    if inputs > 24 or cubes.shape[0] != marks.shape[0]:
        raise ValueError("the cubes are too wide, or do not match their marks")
    result = np.zeros(1 << max(0, inputs - 6), np.uint64)
    cdef uint64_t[::1] words = result
    cdef uint64_t bits, both
    cdef uint32_t ones, free, choice
    for row in range(cubes.shape[0]):
        if marks[row] != mark:
            continue
        both = 0  # the inputs that are 1, and in the upper half those that are free
        for index in range(inputs - 1, -1, -1):
            both = 2 * both + HALVES[cubes[row, index] & 3]
        ones, free = <uint32_t>both, both >> 32
        # The first six inputs choose bits within a word, and the others choose words.
        bits = ~<uint64_t>0
        for index in range(6):
            bits &= (ONES[index] ^ (<uint64_t>((ones >> index) & 1) - 1)) | -<uint64_t>((free >> index) & 1)
        ones, free = ones >> 6, free >> 6
        words[ones] |= bits
        choice = free
        while choice:  # through every choice of values for the free inputs
            words[ones | choice] |= bits
            choice = (choice - 1) & free
        if free:
            PyErr_CheckSignals()
    return result
