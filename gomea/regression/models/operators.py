"""The primitives of formulas for numeric data. None is protected: each has its plain value in NumPy."""

import operator
from collections.abc import Callable, Iterable

import numpy as np

from gomea.core.errors import InputError, unknown
from gomea.core.program import Primitive, Program

# In the order of `Operator` in kernels.pxd.
OPERATORS = {
    primitive.name: primitive
    for primitive in (
        Primitive("add", 2, np.add),
        Primitive("sub", 2, np.subtract),
        Primitive("mul", 2, np.multiply),
        Primitive("div", 2, np.divide),
        Primitive("pow", 2, operator.pow),  # `**` and np.power differ in the last bit for some exponents
        Primitive("min", 2, np.minimum),
        Primitive("max", 2, np.maximum),
        Primitive("square", 1, np.square),
        Primitive("sqrt", 1, np.sqrt),
        Primitive("log", 1, np.log),
        Primitive("exp", 1, np.exp),
        Primitive("sin", 1, np.sin),
        Primitive("cos", 1, np.cos),
        Primitive("tanh", 1, np.tanh),
        Primitive("abs", 1, np.abs),
    )
}
OPERATOR_CODES = {name: code for code, name in enumerate(OPERATORS)}
DEFAULT_OPERATORS = ("add", "sub", "mul", "div", "square", "sqrt", "log", "exp", "sin", "cos")
NEGATION = Primitive("neg", 1, np.negative)  # in written formulas only; a search multiplies by -1


def chosen_operators(names: str | Iterable[str]) -> tuple[str, ...]:
    """The names, given as a list or joined by commas, checked and in their one order."""
    given = [str(name).lower() for name in (names.replace(",", " ").split() if isinstance(names, str) else names)]
    for name in given:
        if name not in OPERATORS:
            raise unknown("operator", name, OPERATORS)
    if not given:
        raise InputError(f"give at least one operator; allowed: {', '.join(OPERATORS)}")
    return tuple(name for name in OPERATORS if name in given)


def variable(column: int) -> Primitive:
    return Primitive(f"x{column}")


def column_of(primitive: Primitive) -> int | None:
    """The input that a variable reads; None for any other primitive."""
    return None if primitive.arity or primitive.value is not None else int(primitive.name[1:])


def number(value: float) -> Program:
    return Program((Primitive.constant(value),))


def call(name: str, *children: Program) -> Program:
    return Program.call(NEGATION if name == NEGATION.name else OPERATORS[name], *children)


def with_constants(program: Program, new_value: Callable[[float], float]) -> Program:
    """The program with each constant changed. `new_value` is called in prefix order."""
    prefix = (item if item.value is None else Primitive.constant(new_value(item.value)) for item in program.prefix)
    return Program(tuple(prefix))


def with_inputs(program: Program, replacement: Callable[[int], Program]) -> Program:
    """The program with a formula in place of each input, which is given by its number."""
    parts = ((item,) if (column := column_of(item)) is None else replacement(column).prefix for item in program.prefix)
    return Program(tuple(item for part in parts for item in part))
