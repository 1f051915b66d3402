import numpy as np
import pytest

from gomea.regression.data.dataset import Observations
from gomea.regression.models.model import Model
from gomea.regression.models.operators import OPERATORS, with_constants
from gomea.regression.refitting import refitted

NAMES = ["a", "b"]
INPUTS = np.random.default_rng(1).uniform(1, 3, (60, 2))


def refit(text, target, weights=None):
    return refitted(Model.parse(text, NAMES), Observations(INPUTS, target, weights), OPERATORS).formula(NAMES)


@pytest.mark.parametrize(
    "law",
    [
        "6.62607015e-34*a",
        "123456789*a + 987654321",
        "0.0128*square(a - 1930.703125) + 305.25*b",
        "2*pi*sqrt(a/(b + 9.80665123))",
        "exp(-1.23456789*a)*sin(2.5*b + 0.1) + cos(0.7*a)",
        "log(a + 0.987654321)^1.5 + (b - 2.25)^3",
        "tanh(0.123456789*a) + abs(b - 2.1) + min(a, 1.5) - max(b, 2.5)",
    ],
)
def test_exact_data_gets_its_exact_constants(law):
    model = Model.parse(law, NAMES)
    rough = Model(with_constants(model.program, lambda value: value if value == 3 else value * (1 + 3e-7)))
    assert refit(rough.expression, model.predict(INPUTS)) == model.formula(NAMES)


def test_a_term_that_only_made_up_for_rounding_goes():
    assert refit("1.0000001*a*b + 3e-07", INPUTS.prod(axis=1)) == "a*b"


def test_rows_with_little_weight_have_little_say():
    trusted = np.arange(60) > 0
    assert refit("1.234568*a", 1.23456789 * INPUTS[:, 0] + ~trusted, np.where(trusted, 1, 1e-40)) == "1.23456789*a"


def test_constants_stay_if_noise_hides_their_digits_or_the_best_ones_are_far():
    a, noise = INPUTS[:, 0], np.random.default_rng(2).normal(0, 1e-4, 60)
    assert refit("2.5*a", 2.5 * a + noise) == "2.5*a"
    assert refit("a + 0.001/(a + 1)", a + 0.001 / (a - 0.5)) == "a + 0.001/(a + 1)"
