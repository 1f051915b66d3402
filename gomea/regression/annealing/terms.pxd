cimport cython

from gomea.regression.annealing.basis cimport MOST_COLUMNS
from gomea.regression.elementary cimport log32
from gomea.regression.annealing.mutation cimport Mutator
from gomea.regression.annealing.tree cimport CAPACITY, Node, Size
from gomea.regression.annealing.tuner cimport Tuner


cdef enum:
    INSTEAD = -1  # as `Slot.joint`: the term replaces the subtree
    NO_LINK = -1

cdef struct Slot:
    # Where a term t goes, for the subtree s at `at`: in its place, as s + t, or as s times or over link(1 + t).
    # With the link EXP that is exp(t). So a new term begins as 0, which changes nothing.
    int at
    int joint  # INSTEAD, ADD, MUL or DIV
    int link  # NO_LINK, SQRT or EXP

cdef struct CycleSettings:  # the energy of a formula is its log error plus the price of its nodes
    double price  # of a node
    double constant_price  # on top of that of its nodes
    double temperature
    int max_nodes


cdef inline double size_price(const CycleSettings* cycle, Size size) noexcept nogil:
    return cycle.price * size.nodes + cycle.constant_price * size.constants


cdef inline double leeway(const CycleSettings* cycle, double chance) noexcept nogil:
    # How far the energy may rise in one step of Metropolis, for a `chance` drawn from 0 up to 1.
    return -cycle.temperature * log32(1 - chance)


@cython.final
cdef class TermSearch:
    cdef Tuner tuner
    cdef Mutator mutator
    cdef float* pool  # columns for the outputs of terms; those of accepted ones stay until the next `prepare`
    cdef float* pool_end
    cdef Node terms[3][CAPACITY]  # the current term, the candidate and the best

    # Set by `prepare`. The basis of the tuner has the model's other constants, and then the residual that they leave.
    cdef const Node* model
    cdef Slot slot
    cdef Size other_size  # of the model with a term in the slot, less that term and its coefficient
    cdef const float* slope  # times `slope_factor`: the derivative of the weighted output by the term
    cdef float slope_factor
    cdef double empty_squares  # of that residual: what is left with no term in the slot
    cdef double loss_offset  # a loss is this plus a sum of squares
    cdef float residual_along[MOST_COLUMNS]  # what the other constants take up, along each column of the basis

    # Of the term that `squares_left` accepted last.
    cdef double coefficient
    cdef float along[MOST_COLUMNS + 2]

    # Opens a slot in the model that the tuner evaluated last. False if it has no room, or no effect on the output.
    cdef bint prepare(self, Node* model, Slot slot, const CycleSettings* cycle, Node* trial) noexcept nogil
    # Makes `trial` the model without the term that is in the slot, if that should have an energy below `threshold`.
    cdef bint propose_removal(self, const CycleSettings* cycle, double threshold, Node* trial) noexcept nogil
    # The same for the model with the best new term that a short walk finds.
    cdef bint propose_term(self, const CycleSettings* cycle, double threshold, Node* trial) noexcept nogil
    # With the term's best coefficient; or infinity, if the term is undefined or that is not below `goal`.
    cdef double squares_left(self, const Node* term, double goal) noexcept nogil
    cdef Size size_with(self, const Node* term) noexcept nogil
    cdef void fill_slot(self, Node* trial, const Node* term, float coefficient) noexcept nogil
