import numpy as np
import pytest
import sympy

from gomea.regression.models.algebra import to_sympy
from gomea.regression.models.model import Model

NAMES = ["a", "E"]  # SymPy would read the text E as a number


@pytest.mark.parametrize(
    "formula",
    [
        "1.5*(a + 2.25) - E/(2.5*a)",
        "sqrt(2.5*a)*exp(1.2 + E) + square(0.3*E)",
        "min(a, 2.5*E) - max(a - 0.5, 2) + abs(-1.5*a)*tanh(E)",
        "(1.5*a)^0.7 + 2.5^E - log(3.5/a)/sin(a)*cos(-E)",
        "1.5e-30*a/(2.5e-30 + 3.5e-31*E)",
    ],
)
def test_sympy_computes_what_the_model_does(formula):
    model, rows = Model.parse(formula, NAMES), np.random.default_rng(1).uniform(1, 3, (5, 2))
    expression = to_sympy(model, NAMES)
    values = [float(expression.subs(dict(zip(map(sympy.Symbol, NAMES), row, strict=True)))) for row in rows]
    assert values == pytest.approx(model.predict(rows), rel=1e-12)


def test_named_constants_are_exact():
    assert to_sympy(Model.parse(f"{2 * np.pi}*a", NAMES), NAMES) == 2 * sympy.pi * sympy.Symbol("a")
