"""A model as a SymPy expression."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import sympy
from sympy.core.parameters import distribute

from gomea.core.program import Primitive
from gomea.regression.models.model import Model
from gomea.regression.models.notation import NAMED_CONSTANTS
from gomea.regression.models.operators import column_of

Expression = Any  # SymPy has no type annotations
_OPERATIONS: dict[str, Callable[..., Expression]] = {  # the others have the same names in SymPy
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "pow")},
    "div": operator.truediv,
    "square": lambda base: base**2,
    # SymPy's attempts to simplify these take seconds on a large formula.
    "abs": partial(sympy.Abs, evaluate=False),
    "min": partial(sympy.Min, evaluate=False),
    "max": partial(sympy.Max, evaluate=False),
}


def to_sympy(model: Model, names: Sequence[str]) -> Expression:
    """The symbols are plain `Symbol(name)`. Whole numbers and constants such as 2*pi are exact."""

    def node(primitive: Primitive, operands: Sequence[Expression]) -> Expression:
        if (value := primitive.value) is not None:
            return _constant(value) if value > 0 else -_constant(abs(value))
        if (column := column_of(primitive)) is not None:
            return sympy.Symbol(names[column])
        return (_OPERATIONS.get(primitive.name) or getattr(sympy, primitive.name))(*operands)

    with distribute(False):
        return model.program.fold(node)


def _constant(size: float) -> Expression:
    if size.is_integer() and size < 1e6:
        return sympy.Integer(int(size))
    return sympy.sympify(NAMED_CONSTANTS[size]) if size in NAMED_CONSTANTS else sympy.Float(size)
