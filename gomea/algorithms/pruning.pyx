"""Shrinks a program of any problem by trial and error."""

from gomea.algorithms.trees.forest cimport Forest, Node, Path
from gomea.core.evaluator cimport Evaluator
from gomea.core.rng cimport Rng

from gomea.core.limits import Stop


def prune(Evaluator evaluator not None, program, double fitness, Rng rng not None):
    """Replaces random subtrees by one of their own subtrees or by a terminal, as long as the fitness does not fall.

    Returns the program that is left when the budget runs out, and its fitness.
    """
    cdef Forest forest
    cdef Path outer, inner
    cdef Node* kept = NULL
    cdef Node* trial = NULL
    cdef double tried
    try:
        forest = Forest(evaluator, True)
        outer, inner = Path(forest), Path(forest)
        forest.put(&kept, forest.plant(program))
        while kept.size > 1:
            outer.seek(kept, rng.below(kept.size))
            inner.seek(outer.end, rng.below(outer.end.size))
            forest.put(&trial, outer.graft(inner.end if inner.depth else forest.random(0, True, rng)))
            tried = forest.evaluate(trial)
            if tried >= fitness:
                forest.put(&kept, trial)
                fitness = tried
    except Stop:
        pass
    return program if kept == NULL else forest.program(kept), fitness
