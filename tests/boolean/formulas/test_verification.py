import random

import naive
import numpy as np
import pytest
from random_trees import random_program

import gomea
from gomea.boolean.formulas.verification import mistakes
from gomea.boolean.gates import GATES


@pytest.mark.parametrize(
    "text",
    ["IF(x0, NAND(x1, x2), NOR(x3, 0))", "XNOR(AND(OR(x0, x1), x2), XOR(NOT(x3), 1))", "OR(AND(x0, x3), x1)", "0"],
)
def test_verification_finds_exactly_the_wrong_rows(text):
    rng = random.Random(1)
    listed = [(tuple(rng.choices((0, 1), k=4)), rng.randrange(2)) for _ in range(150)]
    cases = gomea.Cases.from_arrays(*zip(*listed, strict=True))
    wrong = np.unpackbits(
        mistakes(gomea.TruthTable(data=cases).parse(text), GATES, cases).view(np.uint8), bitorder="little"
    )
    expected = [row for row, (bits, value) in enumerate(listed) if naive.value(naive.tree(text), bits) != value]
    assert np.flatnonzero(wrong).tolist() == expected


def test_verification_of_large_formulas_on_a_full_table():
    generator = np.random.default_rng(1)
    problem = gomea.problem("majority", size=12, gates=[*GATES], constants=True)
    cases = problem.cases
    programs = [
        program for _ in range(200) if (program := random_program(problem.primitives, generator, 9)).nodes > 200
    ]
    assert len(programs) > 10
    for program in programs:
        assert (mistakes(program, GATES, cases) == cases.mistakes(program)).all()
