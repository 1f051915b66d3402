"""Evaluates a formula to check it. It shares no code with the constructions, the search or their evaluators."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy

import numpy as np

cdef enum:
    # The code of a part. That of an input is its index.
    FALSE = -1
    TRUE = -2
    NOT = -3
    AND = -4
    NAND = -5
    OR = -6
    NOR = -7
    XOR = -8
    XNOR = -9
    CHOICE = -10
    WORDS = 8  # in a block
    SHORT_RANGE = 2  # blocks; simplifying the formula for fewer costs more than it saves

cdef dict CODES = {
    "NOT": NOT, "IF": CHOICE, "AND": AND, "NAND": NAND, "OR": OR, "NOR": NOR, "XOR": XOR, "XNOR": XNOR
}


cdef struct Block:  # cases that are computed together
    uint64_t words[WORDS]

cdef struct Part:
    int32_t code
    int32_t size  # the parts of its subformula
    int32_t operands[3]  # positions in `Reading.parts`


def mistakes(program, gates, cases):
    """The packed cases that a program gets wrong. It may use only these gates, and the constants 0 and 1."""
    cdef Checker checker = Checker(program, gates, cases)
    checker.evaluate(checker.root, 0, (cases.width + WORDS - 1) // WORDS)
    return (np.asarray(checker.output) ^ cases.target) & cases.care


def and_or_value(program, gates, bint value, list literals, both, either):
    """Writes "the program has this value" with AND and OR over literals, and computes that in the caller's algebra.

    `literals[2 * i + v]` stands for "input i is v". `both` and `either` take two operands. The result is a bool if the
    program is constant. It raises `ArithmeticError` at an XOR or IF that is no AND, OR or NOT in disguise.
    """
    cdef Reading reading = Reading(program, gates, len(literals) // 2)
    return reading.root == value if reading.root < 2 else reading.and_or(reading.root, value, literals, both, either)


cdef class Reading:
    """A program as parts, without NAND, NOR and XNOR, and without constants below the root."""

    cdef int32_t[:, ::1] storage
    cdef Part* parts  # in `storage`; parts 0 and 1 are the constants 0 and 1
    cdef int32_t count, root

    def __init__(self, program, gates, int inputs):
        self.storage = np.zeros((2, sizeof(Part) // sizeof(int32_t)), np.int32)
        self.parts, self.count = <Part*>&self.storage[0, 0], 2
        self.parts[0].code, self.parts[1].code = FALSE, TRUE
        cdef dict known = {gate.upper(): CODES[gate.upper()] for gate in gates} | {"0": FALSE, "1": TRUE}
        known |= {f"x{index}": index for index in range(inputs)}
        cdef list stack = []
        cdef int32_t code, first, second
        for primitive in reversed(<tuple>program.prefix):
            code = known[primitive.name]
            first = stack.pop() if code <= NOT else 0
            second = stack.pop() if code <= AND else 0
            stack.append(self.make(code, first, second, stack.pop() if code == CHOICE else 0))
        [self.root] = stack

    @cython.final
    cdef int32_t make(self, int32_t code, int32_t first, int32_t second, int32_t third) except -1:
        """A part, with constant operands folded away."""
        if code == FALSE or code == TRUE:
            return code == TRUE
        if code == NAND or code == NOR or code == XNOR:
            return self.make(NOT, self.make(code + 1, first, second, 0), 0, 0)
        if code == NOT and first < 2:
            return 1 - first
        if code == CHOICE and first < 2:
            return second if first else third
        if code == CHOICE and (second < 2 or third < 2):
            if second < 2:
                first, second, third = self.make(NOT, first, 0, 0), third, second
            return self.make(OR, self.make(NOT, first, 0, 0), second, 0) if third else self.make(AND, first, second, 0)
        if code == AND or code == OR or code == XOR:
            if self.parts[second].size < self.parts[first].size:  # the smaller first, to skip more of the larger
                first, second = second, first
            if first < 2:
                if first == (code == AND):
                    return second
                return self.make(NOT, second, 0, 0) if code == XOR else first
        if self.count == self.storage.shape[0]:
            self.storage = np.concatenate([self.storage, self.storage])
            self.parts = <Part*>&self.storage[0, 0]
        cdef Part* part = self.parts + self.count
        part.code, part.operands = code, [first, second, third]
        part.size = 1 + self.parts[first].size + self.parts[second].size + self.parts[third].size
        self.count += 1
        return self.count - 1

    cdef and_or(self, int32_t at, bint value, list literals, both, either):
        cdef Part part = self.parts[at]
        if part.code >= 0:
            return literals[2 * part.code + value]
        if part.code == NOT:
            return self.and_or(part.operands[0], not value, literals, both, either)
        if part.code != AND and part.code != OR:
            raise ArithmeticError("the program has a real XOR or IF")
        first = self.and_or(part.operands[0], value, literals, both, either)
        second = self.and_or(part.operands[1], value, literals, both, either)
        return both(first, second) if (part.code == AND) == value else either(first, second)


@cython.final
cdef class Checker(Reading):
    cdef const uint64_t[:, ::1] inputs
    cdef const uint64_t[::1] care
    cdef uint64_t[::1] output
    cdef uint64_t[:, ::1] current  # per input, and last for `care`: the block being computed
    cdef int32_t[::1] fixed  # per input: its value if that is the same in the whole current range of cases, or else -1

    def __init__(self, program, gates, cases):
        Reading.__init__(self, program, gates, len(cases.inputs))
        self.inputs, self.care, self.output = cases.inputs, cases.care, np.zeros(cases.width, np.uint64)
        self.current = np.zeros((len(cases.inputs) + 1, WORDS), np.uint64)
        self.fixed = np.full(len(cases.inputs), -1, np.int32)

    cdef int evaluate(self, int32_t root, Py_ssize_t start, Py_ssize_t end) except -1:
        """Fills a range of blocks of `output`, by halves.

        In each half of a full table one more input is constant, and much of a huge formula falls away.
        """
        cdef Py_ssize_t word, index, end_word = min(end * WORDS, self.care.shape[0])
        cdef int32_t count = self.count
        cdef uint64_t first
        cdef list newly_fixed = []
        PyErr_CheckSignals()
        if end - start <= SHORT_RANGE or self.parts[root].size < 100:
            for index in range(start, end):
                self.evaluate_block(root, index * WORDS)
            return 0
        for index in range(self.inputs.shape[0]):
            word, first = start * WORDS, self.inputs[index, start * WORDS]
            if self.fixed[index] < 0 and (first == 0 or ~first == 0):
                while word < end_word and self.inputs[index, word] == first:
                    word += 1
                if word == end_word:
                    self.fixed[index] = first & 1
                    newly_fixed.append(index)
        if newly_fixed:
            root = self.simplified(root)
        self.evaluate(root, start, (start + end) // 2)
        self.evaluate(root, (start + end) // 2, end)
        for index in newly_fixed:
            self.fixed[index] = -1
        self.count = count
        return 0

    cdef int32_t simplified(self, int32_t at) except -1:
        """The part with constants for the inputs that are fixed."""
        cdef Part part = self.parts[at]
        if part.code >= 0:
            return at if self.fixed[part.code] < 0 else self.fixed[part.code]
        if at < 2:
            return at
        cdef int32_t first = self.simplified(part.operands[0])
        if (part.code == AND and first == 0) or (part.code == OR and first == 1):
            return first
        cdef int32_t second = self.simplified(part.operands[1]), third = self.simplified(part.operands[2])
        if first == part.operands[0] and second == part.operands[1] and third == part.operands[2]:
            return at
        return self.make(part.code, first, second, third)

    cdef void evaluate_block(self, int32_t root, Py_ssize_t word) noexcept:
        cdef Py_ssize_t index, inputs = self.inputs.shape[0], size = 8 * min(<Py_ssize_t>WORDS, len(self.care) - word)
        cdef Block result
        for index in range(inputs + 1):
            memcpy(&self.current[index, 0], &self.inputs[index, word] if index < inputs else &self.care[word], size)
        self.compute(root, <Block*>&self.current[inputs, 0], &result)
        memcpy(&self.output[word], &result, size)

    cdef void compute(self, int32_t at, const Block* asked, Block* result) noexcept:
        """The result is right in the cases asked for. It skips the parts that none of them needs."""
        cdef const Part* part = self.parts + at
        cdef Block first, second
        cdef int word
        if part.code >= 0:
            result[0] = (<Block*>&self.current[0, 0])[part.code]
        elif at < 2:
            for word in range(WORDS):
                result.words[word] = -<uint64_t>at
        elif part.code == NOT:
            self.compute(part.operands[0], asked, &first)
            for word in range(WORDS):
                result.words[word] = ~first.words[word]
        elif part.code == XOR:
            self.compute(part.operands[0], asked, &first)
            self.compute(part.operands[1], asked, &second)
            for word in range(WORDS):
                result.words[word] = first.words[word] ^ second.words[word]
        else:
            # `a & b` is b where a is 1, and `a | b` is b where a is 0. Elsewhere both are a.
            self.compute(part.operands[0], asked, &first)
            result[0] = first
            self.overlay(part.operands[1], asked, &first, -<uint64_t>(part.code == OR), result)
            if part.code == CHOICE:
                self.overlay(part.operands[2], asked, &first, ~(<uint64_t>0), result)

    cdef inline void overlay(
        self, int32_t at, const Block* asked, const Block* where, uint64_t flip, Block* result
    ) noexcept:
        """Puts a part's value into `result` in the cases that are asked for and set in `where ^ flip`."""
        cdef Block needed, value
        cdef uint64_t any_needed = 0
        cdef int word
        for word in range(WORDS):
            needed.words[word] = asked.words[word] & (where.words[word] ^ flip)
            any_needed |= needed.words[word]
        if any_needed:
            self.compute(at, &needed, &value)
            for word in range(WORDS):
                result.words[word] ^= needed.words[word] & (result.words[word] ^ value.words[word])
