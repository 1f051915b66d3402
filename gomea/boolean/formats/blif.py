"""Reads the first model of a BLIF file, in which each signal is a sum of products of others."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gomea.boolean.formats.netlist import MOST_GATES, Netlist, check_ports, define_in_order, too_many
from gomea.boolean.formats.sums import GateList
from gomea.core.errors import InputError

_IGNORED = {  # timing and annotations, which have no effect on the function
    *(".area", ".delay", ".wire", ".wire_load_slope", ".max_input_load", ".default_max_input_load", ".cycle"),
    *(".input_arrival", ".output_required", ".input_drive", ".output_load", ".clock", ".clock_event"),
    *(".default_input_arrival", ".default_output_required", ".default_input_drive", ".default_output_load"),
    *(".attr", ".param", ".cname"),
}
_REFUSED = {
    **dict.fromkeys((".latch", ".mlatch"), "is a latch; only combinational netlists are read"),
    **dict.fromkeys((".subckt", ".search"), "needs another model; flatten the netlist first"),
    ".gate": "needs a cell library; write the netlist with .names",
}
# The gates by their truth tables, whose bit 2a + b is the value for the operands a and b.
_TWO_INPUT_GATES = {0b1000: "and", 0b1110: "or", 0b0111: "nand", 0b0001: "nor", 0b0110: "xor", 0b1001: "xnor"}
_TWO_INPUT_CUBES = {
    first + second: rows & columns
    for first, rows in (("0", 0b0011), ("1", 0b1100), ("-", 0b1111))
    for second, columns in (("0", 0b0101), ("1", 0b1010), ("-", 0b1111))
}


class _Model(NamedTuple):
    inputs: list[str]
    outputs: list[str]
    operands: dict[str, tuple[str, ...]]  # per signal that `.names` defines
    rows: dict[str, tuple[str, ...]]  # per such signal. A row has a 0, 1 or - for each operand, and then the value


def read_blif(lines: Iterable[str]) -> Netlist:
    inputs, outputs, operands, rows = _model(lines)
    literals: dict[str, int] = {}
    for name in inputs:
        if name in literals or name in operands:
            raise InputError(f"the input {name!r} is defined twice")
        literals[name] = 2 * len(literals) + 2
    gates = GateList(len(inputs))
    define_in_order(
        outputs, operands, literals, lambda name, read: _add_sum(gates, rows[name], read), "the signal {!r}".format
    )
    return Netlist(tuple(inputs), tuple(gates.gates), tuple(outputs), tuple(literals[name] for name in outputs))


def _add_sum(gates: GateList, rows: tuple[str, ...], operands: list[int]) -> int:
    """Returns its literal. A function of two signals becomes one gate at most, however its rows spell it."""
    negated = bool(rows) and rows[0][-1] == "0"
    if len(operands) == 2:
        table = 0
        for row in rows:
            table |= _TWO_INPUT_CUBES[row[:2]]
        return _add_function(gates, table ^ (0b1111 * negated), *operands)
    cubes = (
        [each ^ (value == "0") for each, value in zip(operands, row, strict=False) if value != "-"] for row in rows
    )
    return gates.add_tree("or", [gates.add_tree("and", cube) for cube in cubes]) ^ negated


def _add_function(gates: GateList, table: int, first: int, second: int) -> int:
    if table in _TWO_INPUT_GATES:
        return gates.add(_TWO_INPUT_GATES[table], first, second)
    if table.bit_count() % 2:  # an AND or OR with one operand negated
        return _add_function(gates, ((table & 0b0101) << 1) | ((table & 0b1010) >> 1), first, second ^ 1)
    return {0b0000: 0, 0b1111: 0, 0b1100: first, 0b0011: first, 0b1010: second, 0b0101: second}[table] ^ (table & 1)


def _statements(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    begun: list[str] = []  # on earlier lines that end in a backslash
    number = 0
    for number, line in enumerate(lines, 1):
        text = line.partition("#")[0].rstrip()
        if text.endswith("\\"):
            begun += text[:-1].split()
        elif begun:
            yield number, begun + text.split()
            begun = []
        elif text:
            yield number, text.split()
    if begun:
        yield number, begun


def _model(lines: Iterable[str]) -> _Model:
    inputs, outputs, operands, all_rows = model = _Model([], [], {}, {})
    signal, width, later_rows = "", 0, 0
    rows: list[str] = []  # of that signal; they are kept as a tuple, which the garbage collector soon leaves alone
    for number, words in _statements(lines):
        if signal and words[0][0] != ".":
            row = "".join(words)
            if len(row) != width + 1 or row.strip("01-") or row[-1] == "-":
                raise InputError(f"line {number}: a row must have {width} of 0, 1 and -, and then 0 or 1")
            if rows and row[-1] != rows[0][-1]:
                raise InputError(f"line {number}: the rows of one .names must all end in 1, or all in 0")
            rows.append(row)
            later_rows += len(rows) > 2
        elif (directive := words[0].lower()) == ".names" and len(words) > 1:
            if words[-1] in operands:
                raise InputError(f"line {number}: the signal {words[-1]!r} is defined twice")
            all_rows[signal] = tuple(rows)
            signal, width, rows = words[-1], len(words) - 2, []
            operands[signal] = tuple(words[1:-1])
        elif directive in (".inputs", ".outputs"):
            (inputs if directive == ".inputs" else outputs).extend(words[1:])
            check_ports(len(inputs), len(outputs))
        elif directive in (".end", ".exdc") or (directive == ".model" and outputs):
            break  # don't-cares under .exdc only permit a different function, so it is safe to leave them out
        elif directive != ".model" and directive not in _IGNORED:
            reason = _REFUSED.get(directive, "is not BLIF that is read here")
            raise InputError(f"line {number}: {words[0][:40]} {reason}")
        # A row after the second takes a gate or more. Up to half the signals may be inverters, which take none.
        if later_rows > MOST_GATES or len(operands) > 2 * MOST_GATES:
            raise too_many("gates", MOST_GATES)
    all_rows[signal] = tuple(rows)
    return model
