import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from regression.random_formulas import NAMES, random_formula
from scipy.optimize import least_squares, minimize

from gomea.core.budget import Budget
from gomea.core.limits import Limits
from gomea.regression.annealing.sample import TrainingRows, safe_range
from gomea.regression.annealing.trees import program_of, tree_of, unpack
from gomea.regression.annealing.tuner import Tuner
from gomea.regression.models.model import Model

RNG = np.random.default_rng(0)
INPUTS = RNG.uniform([0.5, -1, 1], [2, 1, 3], (203, 3))
NOISE = RNG.normal(0, 0.05, 203)


def tuner_for(target, weights=None, logistic=False, inputs=INPUTS):
    return Tuner(TrainingRows(inputs, target, weights, logistic, 1).sample(len(target)), 100, Budget(Limits()))


def without_overshoot(tuner):
    return Tuner(replace(tuner.sample, target_deviation=math.inf), 100, Budget(Limits()))


def tree(text):
    return tree_of(Model.parse(text, NAMES).program)


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("exp(a)", -30, 15),
        ("log(a)", 1e-4, 1e4),
        ("sin(a)", -60, 60),
        ("cos(a)", -60, 60),
        ("tanh(a)", -4, 4),
        ("a^1.7", 0.1, 9),
        ("a^3", -5, 5),
    ],
)
def test_our_elementary_functions_match_numpy(text, low, high):
    inputs = np.linspace(low, high, 1000, dtype=np.float32).astype(float)[:, None]
    target = Model.parse(text, NAMES).predict(inputs)
    relative = 1 / (target**2 + (0 if text == "exp(a)" else 0.1))
    assert tuner_for(target, relative, inputs=inputs).loss_of(tree(text)) / 1000 < 2e-13


def test_accepted_formulas_have_numpys_loss_and_are_defined_in_the_whole_box():
    rng, target, accepted = np.random.default_rng(1), INPUTS[:, 0] + NOISE, 0
    tuner = tuner_for(target)
    grid = np.array([*itertools.product(*(np.linspace(low, high, 9) for low, high in tuner.sample.box.tolist()))])
    for _ in range(600):
        model = Model(random_formula(rng, 3))
        if (loss := tuner.loss_of(tree_of(model.program))) < math.inf:
            accepted += 1
            assert np.isfinite(model.predict(grid)).all(), model
            assert loss == pytest.approx(np.sum((model.predict(INPUTS) - target) ** 2) / target.var(), rel=2e-3), model
    assert accepted > 250


@pytest.mark.parametrize("text", ["1/b", "1/(a - 1.3001)", "log(2.02 - a)", "sqrt(b)", "1/cos(a)", "b^0.5", "b^-2"])
def test_a_pole_in_or_near_the_data_is_refused(text):
    assert tuner_for(NOISE).loss_of(tree(text)) == math.inf


def test_safe_ranges_follow_the_tails_and_keep_the_sign():
    assert safe_range(np.linspace(-1, 1, 101), -1, 1) == pytest.approx((-1.1, 1.1))
    assert safe_range(np.array([1, 1, 1, 2, 2, 3, 100.0]), 1, 100) == (0.5, 198)


@pytest.mark.parametrize(
    "form",
    [
        "{}*exp({}*a) + {}",
        "{}/(c + {}) - {}*b",
        "sin({}*a + {})*cos({}*c)",
        "log(a + {})*sqrt({}*c + a) + square(b - {})",
        "a^{} + {}^c + tanh({}*b)",
        "abs(b - {}*a) + max(c - 1, {}) + min({}, a)",
        "(a + {})^({}*b)/(c + {}*a)",
    ],
)
def test_tuning_reaches_scipys_weighted_optimum(form):
    def predict(constants):
        return Model.parse(form.format(*(f"({value})" for value in constants)), NAMES).predict(INPUTS)

    target, weights, first = predict([0.8, 1.3, 1.1]) + NOISE, INPUTS[:, 2], [0.7, 1.2, 1.0]
    best = least_squares(lambda constants: (predict(constants) - target) * weights**0.5, first)
    tuned = Model(program_of(unpack(tuner_for(target, weights).fit(tree(form.format(*first)), 30)[0])))
    assert np.sum(weights * (tuned.predict(INPUTS) - target) ** 2) < 2.002 * best.cost


def test_logistic_tuning_reaches_scipys_optimum():
    target = (INPUTS[:, 1] + 10 * NOISE > 0.2).astype(float)
    smoothed = (203 * target + 0.5) / 204

    def deviance(constants):
        odds = constants[0] * INPUTS[:, 1] + constants[1]
        return 2 * np.sum(np.logaddexp(0, odds) - smoothed * odds)

    loss = tuner_for(target, logistic=True).fit(tree("0.1*b + 0.1"), 30)[1]
    assert loss == pytest.approx(minimize(deviance, [0, 0]).fun, rel=1e-4)


def test_the_expected_error_follows_leaving_each_row_out():
    inputs, target = INPUTS[:30], (INPUTS[:, 0] * INPUTS[:, 2] + NOISE)[:30]
    design = np.column_stack([inputs[:, 0] * inputs[:, 2], np.ones(30)])
    left_out = [
        target[row] - design[row] @ np.linalg.lstsq(np.delete(design, row, 0), np.delete(target, row))[0]
        for row in range(30)
    ]
    log_error = without_overshoot(tuner_for(target, inputs=inputs)).fit(tree("2*(a*c) + 1"), 10)[2]
    assert 0 < log_error - math.log(np.mean(np.square(left_out)) / target.var()) < 0.05


@pytest.mark.parametrize(("noise", "charged"), [(1, True), (0.001, False)])
def test_overshoot_in_a_corner_of_the_box_counts_against_all_but_precise_formulas(noise, charged):
    inputs = np.exp(4 * INPUTS[:, 1:2]) * INPUTS[:, [0, 2]]  # two skewed inputs that rise together
    target = inputs[:, 0] / inputs[:, 1] + noise * NOISE
    tuner = tuner_for(target, inputs=inputs)
    (_, highest), (lowest, _) = tuner.sample.box
    overshoot = (highest / lowest - target.max()) / target.std()
    rise = tuner.fit(tree("a/b"), 0)[2] - without_overshoot(tuner).fit(tree("a/b"), 0)[2]
    assert rise * len(target) / 2 == pytest.approx(5 * math.log(1 + overshoot**2) * charged, abs=0.01)
