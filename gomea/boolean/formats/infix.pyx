"""A formula as people read it: `(a & !b) | c`. It is compiled because a formula may have millions of nodes."""

cimport cython

import json
import re

from gomea.boolean.gates import AND, NOT, OR, variable
from gomea.core.program import Program

cdef dict SYMBOLS = {"AND": " & ", "OR": " | ", "XOR": " ^ ", "NAND": " & ", "NOR": " | ", "XNOR": " ^ "}
cdef object BARE = re.compile(r"[^\W\d][\w.<>\[\]]*")


@cython.final
@cython.no_gc
cdef class Part:
    cdef int first_input  # parts sort by it, so that operands come in the table's order
    cdef str symbol  # of the outermost operator, if it needs brackets inside another; or else None
    cdef list operands  # of that operator, until they are joined to the text
    cdef str text

    def __lt__(self, Part other not None):
        return self.text < other.text if self.first_input == other.first_input else self.first_input < other.first_input

    cdef str joined(self):
        if self.operands is not None:
            self.operands.sort()
            self.text = self.symbol.join([(<Part>operand).bracketed() for operand in self.operands])
            self.operands = None
        return self.text

    cdef str bracketed(self):
        return self.text if self.symbol is None else f"({self.joined()})"


cdef Part part(int first_input, str text, str symbol=None, list operands=None):
    cdef Part made = Part.__new__(Part)
    made.first_input, made.text, made.symbol, made.operands = first_input, text, symbol, operands
    return made


def quoted(name):
    """The name, in quotes if it could be read as anything else."""
    return name if BARE.fullmatch(name) else json.dumps(name, ensure_ascii=not name.isprintable())


def negations_inward(program, gates):
    """Moves every NOT down through AND and OR, if the gates have both: `!a & !b` is easier to read than `!(a | b)`."""
    if "and" not in gates or "or" not in gates:
        return program
    cdef dict duals = {"AND": OR, "OR": AND}
    cdef list prefix = [], pending = [False]  # per subformula to come, whether it is negated
    cdef bint negated
    cdef str name
    for primitive in <tuple>program.prefix:
        name, negated = primitive.name, pending.pop()
        if name == "NOT":
            pending.append(not negated)
        elif name in duals:
            prefix.append(duals[name] if negated else primitive)
            pending.extend((negated, negated))
        else:
            if negated:
                prefix.append(NOT)
            prefix.append(primitive)
            for _ in range(<int>primitive.arity):
                pending.append(False)
    return Program(tuple(prefix))


def infix(program, inputs):
    cdef dict leaves = {variable(index).name: part(index, quoted(name)) for index, name in enumerate(inputs)}
    cdef list stack = []
    for primitive in reversed(<tuple>program.unwrapped().prefix):
        name = primitive.name
        stack.append(gate(name, stack) if primitive.arity else leaves.get(name) or part(len(inputs), name))
    return (<Part>stack.pop()).joined()


cdef Part gate(str name, list stack):
    # Takes its operands from the stack.
    cdef Part first = stack.pop(), second, third, operand
    if name == "NOT":
        return part(first.first_input, f"!{first.bracketed()}")
    second = stack.pop()
    cdef int first_input = min(first.first_input, second.first_input)
    if name == "IF":
        third = stack.pop()
        text = f"{first.bracketed()} ? {second.bracketed()} : {third.bracketed()}"
        return part(min(first_input, third.first_input), text, "?")
    cdef str symbol = SYMBOLS[name]
    cdef bint negated = name in ("NAND", "NOR", "XNOR")
    cdef list operands = []
    for operand in first, second:
        if operand.symbol == symbol and not negated:  # a chain such as a & b & c needs no brackets
            operands += operand.operands
        else:
            operand.joined()
            operands.append(operand)
    cdef Part chain = part(first_input, None, symbol, operands)
    return part(first_input, f"!({chain.joined()})") if negated else chain
