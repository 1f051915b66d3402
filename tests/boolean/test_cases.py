import pickle

import numpy as np
import pytest

import gomea
from gomea import Cases
from gomea.boolean.cases import every_pattern, output_of, unpack

WORDS = np.ones(4, np.uint64)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Cases.of_every_pattern(22, WORDS),
        lambda: Cases.of_every_pattern(3, WORDS),
        lambda: Cases.of_every_pattern(8, WORDS, WORDS[:1]),
        lambda: Cases.of_every_pattern(8, WORDS.astype(np.uint8)),
        lambda: Cases.of_every_pattern(40, WORDS),
        lambda: Cases.of_every_pattern(0, WORDS[:1]),
        lambda: Cases(np.ones((2, 64), np.uint64), WORDS, WORDS),
        lambda: Cases(np.ones((2, 4), np.uint64), WORDS, WORDS[:1]),
        lambda: Cases(WORDS, WORDS, WORDS),
        lambda: Cases(np.ones((20, 4), np.uint64), WORDS, WORDS, complete=True),
        lambda: Cases(np.ones((8, 4), np.uint64), WORDS, WORDS, complete=True),
    ],
)
def test_rows_that_do_not_match_are_refused(make):
    with pytest.raises(gomea.InputError):
        make()


@pytest.mark.parametrize("inputs", [2, 6, 7, 8, 9, 10])
def test_a_complete_table_survives_pickling(inputs):
    cases = gomea.problem("majority", size=inputs).cases
    copy = pickle.loads(pickle.dumps(cases))
    assert (copy.count, copy.target.tolist()) == (2**inputs, cases.target.tolist())


def test_the_output_of_a_program_is_the_same_when_taken_a_few_cases_at_a_time(monkeypatch):
    monkeypatch.setattr("gomea.boolean.cases._WORDS_HELD", 3000)
    problem = gomea.problem("majority", size=14)
    output = output_of(problem.formula, every_pattern(14))
    assert np.array_equal(unpack(output, 2**14), np.bitwise_count(np.arange(2**14)) >= 7)
