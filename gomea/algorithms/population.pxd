from gomea.core.arena cimport Arena
from gomea.core.budget cimport Budget
from gomea.core.evaluator cimport Evaluator
from gomea.core.rng cimport Rng


cdef class Population:
    # What all populations share, however they store their solutions.
    cdef readonly int size  # final once the first solutions are scored
    cdef readonly Py_ssize_t generations  # completed; the first population is generation 0
    cdef double* scores  # the fitness of each current solution
    cdef double began  # the run's CPU seconds when it was made
    cdef readonly Evaluator evaluator
    cdef Budget budget
    cdef Rng rng
    cdef Arena arena

    cpdef int step(self) except -1  # makes one generation
    cdef bint is_finished(self) except -1  # further generations are of no use
    # Whether a first population of a default size should stop at `count` solutions, to leave room for generations.
    cdef bint is_enough(self, int count, bint memory_grows) except -1
    cpdef int record(self, int index, bint advanced) except -1


cdef inline int tournament(const double* fitness, int count, int entrants, Rng rng) noexcept:
    # The fittest of `entrants` drawn with replacement. The first drawn wins a tie.
    cdef int rival, winner = rng.below(count)
    for _ in range(entrants - 1):
        rival = rng.below(count)
        winner = rival if fitness[rival] > fitness[winner] else winner
    return winner


cdef inline int ramp(int index, int lowest, int highest) noexcept:
    # The height of a first tree. Trees of even index are full, so each height serves two trees in turn.
    return highest - (index // 2) % (highest - lowest + 1)
