# cython: cdivision=True
# Grows a product of literals that covers many good cases and few bad ones.
# A literal is twice its input, plus 1 if it is negated.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from gomea.boolean.kernels cimport count_differences, spread
from gomea.core cimport cpu
from gomea.core.cpu cimport Word, popcount
from gomea.core.rng cimport Rng

cdef enum:
    LONGEST_TERM = 8  # literals
    COUNTED_WORDS = 256  # literals are chosen on at most this many words of cases
    STRIDE = 7919  # between those words; a prime above any width, so that they are spread out and distinct
    BLIND_ODDS = 10  # one term in this many starts with a random literal, since half an XOR tells nothing alone

cdef struct Growth:
    const Word* by_input  # the table: per input, `width` words
    const Word* by_word  # its transpose: per word of cases, `inputs` words
    const Word* zeros  # `width` of them
    Py_ssize_t width
    int inputs
    int sign  # the lowest bit of every literal, or -1 if it may be either
    int avoided  # a literal that may not end the term
    Word* good  # the cases that the term so far covers and should
    Word* bad  # the cases that it covers and should not
    Word* counts  # per input: its ones among the good cases, and in the upper half those among the bad
    int64_t work  # of the last term, in the units of a budget

cdef struct Term:
    int literals[LONGEST_TERM]
    int size  # 0 if no term was found
    int64_t gain  # the good cases that it covers, less the bad ones

cdef struct Picks:  # literals; either is -1 if there is none
    int gainful  # keeps the most good cases beyond its bad ones
    int telling  # is most correlated with being good


cdef extern from "dispatch.h" nogil:
    """
    VECTORISED(int, count_inputs, (const uint64_t* r, uint64_t g, uint64_t b, uint64_t* c, int n), (r, g, b, c, n))
    """
    int count_inputs(int level, const Word* inputs, Word good, Word bad, Word* counts, int size)


cdef inline int count_inputs_loop "count_inputs_loop"(
    const Word* inputs, Word good, Word bad, Word* counts, int size
) noexcept nogil:
    cdef int index
    for index in range(size):
        counts[index] += <Word>popcount(inputs[index] & good) + (<Word>popcount(inputs[index] & bad) << 32)
    return 0


cdef inline int64_t ones(const Growth* growth, const Word* cases) noexcept:
    return count_differences(cpu.level, cases, growth.zeros, cases, growth.width)


cdef inline int64_t kept(const Growth* growth, const Word* cases, int literal) noexcept:
    # In how many of the cases a literal is true.
    cdef const Word* row = growth.by_input + (literal >> 1) * growth.width
    return count_differences(cpu.level, row, cases if literal & 1 else growth.zeros, cases, growth.width)


cdef inline Term grow(Growth* growth, int most_literals, double price, Rng rng) noexcept:
    # The term whose gain, less the price of its literals, is highest. A first literal seldom gains anything alone, so
    # a term grows by telling literals, and ends with a gainful one.
    cdef Term best
    cdef Picks picks
    cdef int path[LONGEST_TERM]
    cdef int size
    cdef int64_t gain
    cdef double best_worth = -INFINITY
    cdef const Word* row
    cdef Py_ssize_t word
    best.size = best.gain = growth.work = 0
    for size in range(1, min(most_literals, LONGEST_TERM) + 1):
        if ones(growth, growth.good) - price * size <= best_worth:
            break
        picks = pick(growth, rng)
        if picks.gainful < 0:
            break
        gain = kept(growth, growth.good, picks.gainful) - kept(growth, growth.bad, picks.gainful)
        if gain - price * size > best_worth:
            best_worth, best.size, best.gain = gain - price * size, size, gain
            memcpy(best.literals, path, (size - 1) * sizeof(int))
            best.literals[size - 1] = picks.gainful
        if size == 1 and not rng.below(BLIND_ODDS):
            picks.telling = 2 * rng.below(growth.inputs) + (rng.below(2) if growth.sign < 0 else growth.sign)
        if picks.telling < 0:
            break
        path[size - 1], row = picks.telling, growth.by_input + (picks.telling >> 1) * growth.width
        for word in range(growth.width):
            growth.good[word] &= row[word] ^ spread(picks.telling)
            growth.bad[word] &= row[word] ^ spread(picks.telling)
    return best


cdef inline Word count_all(Growth* growth, Rng rng) noexcept:
    # Fills `counts`, and returns the count of an input that is always 1.
    cdef Py_ssize_t _, used = 0, width = growth.width, word = rng.below(width)
    cdef Py_ssize_t stride = 1 if width <= COUNTED_WORDS else STRIDE % width
    cdef Word good, bad, total = 0, always = ~<Word>0
    memset(growth.counts, 0, growth.inputs * sizeof(Word))
    for _ in range(width):
        word += stride - (width if word + stride >= width else 0)
        good, bad = growth.good[word], growth.bad[word]
        if good | bad:
            count_inputs(cpu.level, growth.by_word + word * growth.inputs, good, bad, growth.counts, growth.inputs)
            count_inputs(cpu.level, &always, good, bad, &total, 1)
            used += 1
            if used == COUNTED_WORDS:
                break
    growth.work += (used // 4 + 5) * growth.inputs + 10 * used
    return total


cdef inline Picks pick(Growth* growth, Rng rng) noexcept:
    # Scores are blurred at random, so that two visits to a node give different terms.
    cdef Word total = count_all(growth, rng)
    cdef double all_good = <int>total, all_bad = <int>(total >> 32)
    cdef double good, bad, gain, covariance, variance, score, best_gain = -INFINITY, best_score = 0
    cdef Picks picks = Picks(-1, -1)
    cdef int index, literal
    for index in range(growth.inputs):
        good, bad = <int>growth.counts[index], <int>(growth.counts[index] >> 32)
        variance = (good + bad) * (all_good + all_bad - good - bad)
        if variance == 0:
            continue
        literal = 2 * index + (2 * (good - bad) < all_good - all_bad if growth.sign < 0 else growth.sign)
        gain = (all_good - good) - (all_bad - bad) if literal & 1 else good - bad
        if gain + 1 > best_gain and literal != growth.avoided:
            gain += rng.unit()
            if gain > best_gain:
                best_gain, picks.gainful = gain, literal
        covariance = good * all_bad - bad * all_good
        if covariance * covariance > best_score * variance and growth.sign != (covariance >= 0):
            score = covariance * covariance / variance * (0.3 + 0.7 * rng.unit())
            if score > best_score:
                best_score, picks.telling = score, 2 * index + (covariance < 0)
    return picks
