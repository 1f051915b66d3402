import itertools

import numpy as np
from random_trees import random_program

import gomea
from gomea.boolean.formats.infix import negations_inward

PROBLEM = gomea.problem("majority", size=4, gates="and,or,not,xor")


def test_negations_end_above_inputs_and_other_gates():
    generator = np.random.default_rng(1)
    for _ in range(50):
        program = random_program(PROBLEM.primitives, generator, 5)
        moved = negations_inward(program, PROBLEM.gates)
        assert (PROBLEM.cases.mistakes(moved) == PROBLEM.cases.mistakes(program)).all()
        assert moved.literals == program.literals
        negated = {after.name for before, after in itertools.pairwise(moved.prefix) if before.name == "NOT"}
        assert not negated & {"AND", "OR", "NOT"}


def test_no_gate_is_brought_in():
    program = PROBLEM.parse("NOT(AND(x0, x1))")
    assert negations_inward(program, ["and", "not"]) is program
