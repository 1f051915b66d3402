import gzip
import random
import shutil
import subprocess
from dataclasses import replace

import pytest
from netlists import bits, evaluate, random_netlist
from tables import abc, needs_abc, written

from gomea import InputError
from gomea.boolean.formats.netlist_files import read_netlist, write_netlist

# Gates out of order, and variables that are never used.
HALF_ADDER = "aag 9 2 0 2 3\n4\n18\n6\n12\n6 13 15\n12 4 18\n14 5 19\ni0 x\ni1 my y\no1 carry\nc\nany text\n"


def table(netlist):
    return [evaluate(netlist, bits(pattern, len(netlist.inputs))) for pattern in range(2 ** len(netlist.inputs))]


@pytest.mark.parametrize("name", ["n.aig", "n.aag", "n.BLIF"])
@pytest.mark.parametrize("seed", range(8))
def test_what_is_written_reads_back(tmp_path, name, seed):
    netlist = random_netlist(random.Random(seed), 5, 10 + 20 * seed**2, 6)
    write_netlist(netlist, tmp_path / name)
    read = read_netlist(written(tmp_path, f"{name}.gz", gzip.compress((tmp_path / name).read_bytes())))
    assert (read.inputs, read.outputs, table(read)) == (netlist.inputs, netlist.outputs, table(netlist))


@needs_abc
@pytest.mark.parametrize(
    "recipe", ["strash; write_aiger -s n.aig", "strash; if -K 4; write n.blif", "collapse; write n.blif"]
)
def test_what_abc_writes_is_read(tmp_path, recipe):
    netlist = random_netlist(random.Random(4), 7, 200, 9, ["xor", "xnor", "and"])
    write_netlist(netlist, tmp_path / "given.aig")
    abc(f"read given.aig; {recipe}", tmp_path)
    read = read_netlist(tmp_path / recipe.split()[-1])
    assert (read.inputs, read.outputs, table(read)) == (netlist.inputs, netlist.outputs, table(netlist))


@pytest.mark.parametrize("text", [HALF_ADDER, "\ufeff" + HALF_ADDER.replace("\n", "\r\n\r\n")])
def test_aiger_text(tmp_path, text):
    netlist = read_netlist(written(tmp_path, "h.aag", text))
    assert (netlist.inputs, netlist.outputs) == (("x", "my y"), ("z0", "carry"))
    assert table(netlist) == [(0, 0), (1, 0), (1, 0), (0, 1)]


def test_blif_as_people_write_it(tmp_path):
    text = """\ufeff# signals before their definitions, off-sets, constants, and an input that is an output
        .model m
        .inputs a \\
          b
        .inputs c
        .outputs y zero one a
        .default_input_arrival 0 0
        .names t c y  # a comment
        00 0
        .names a b t
        10 1
        .names zero
        .names one
        1
        .exdc
        .names a y
        1 1
        .end
    """
    netlist = read_netlist(written(tmp_path, "m.blif", text.replace("\n", "\r\n")))
    assert table(netlist) == [(a & ~b | c, 0, 1, a) for a, b, c in (bits(x, 3) for x in range(8))]
    write_netlist(netlist, tmp_path / "again.blif")
    assert read_netlist(tmp_path / "again.blif").outputs == ("y", "zero", "one", "a")


@pytest.mark.parametrize("function", range(16))
def test_a_function_of_two_signals_is_at_most_one_gate(tmp_path, function):
    rows = "".join(f"{x & 1}{x >> 1} 1\n" for x in range(4) if (function >> x) & 1)
    netlist = read_netlist(written(tmp_path, "m.blif", f".inputs a b\n.outputs y\n.names a b y\n{rows}"))
    assert [value for (value,) in table(netlist)] == bits(function, 4)
    assert len(netlist.gates) == (function not in (0, 3, 5, 10, 12, 15))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("n.aag", "aag 1 0 1 2 0\n2 3\n2\n3\n", "latches"),
        ("n.aag", "aag 1 1 0 0 0 1\n2\n2\n", "bad-state"),
        ("n.aag", "aag 0 0 0 1 0\n1\n", "at least one input"),
        ("n.aag", "aag 3 1 0 1 2\n2\n4\n4 6 2\n6 4 2\n", "depends on itself"),
        ("n.aag", "aag 3 1 0 1 1\n2\n4\n4 6 2\n", "literal 6 is used but never defined"),
        ("n.aag", "aag 2 1 0 1 1\n2\n2\n2 2 2\n", "literal 2 cannot be defined"),
        ("n.aag", "aag 1 1 0 1 0\n2\n8\n", "where the header promises"),
        ("n.aag", "aag 3 2 0 1 0\n2\n4\n2\n6 2 4\n", "follows the gates"),
        ("n.aig", "aig 3 2 0 1 1\n6\n\x02", "ends too early"),
        ("n.aig", "aig 3 2 0 1 1\n6\n\x00\x02", "not defined before it"),
        ("n.aig", b"aig 3 2 0 1 1\n6\n" + b"\x80" * 100, "not defined before it"),
        ("n.aig", "aig 9000000002 2 0 1 9000000000\n", "too many gates"),
        ("n.aig", "aig 900000000 900000000 0 1 0\n", "too many inputs"),
        ("n.aig", "", "not AIGER"),
        ("n.blif", ".inputs a\n.outputs y\n.latch a y 0\n", r"line 3: \.latch is a latch"),
        ("n.blif", ".inputs a\n.outputs y\n.subckt buf i=a o=y\n", "flatten"),
        ("n.blif", ".inputs a\n.outputs y\n.gate inv a=a O=y\n", "cell library"),
        ("n.blif", ".inputs a\n.outputs y\n", "'y' is used but never defined"),
        ("n.blif", ".inputs a\n.outputs y\n.names a y y\n11 1\n", "depends on itself"),
        ("n.blif", ".inputs a\n.outputs y\n.names a y\n1 1\n.names y\n", "line 5: .* defined twice"),
        ("n.blif", ".inputs a\n.outputs y\n.names a y\n1 1\n0 0\n", "line 5: .* all end in 1"),
        ("n.blif", ".inputs a\n.outputs y\n.names a y\n11 1\n", "line 4: a row must have 1"),
    ],
)
def test_bad_netlists_are_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_netlist(written(tmp_path, name, text))


@pytest.mark.skipif(not shutil.which("iverilog"), reason="Icarus Verilog is not installed")
@pytest.mark.parametrize("standard", ["-g2005", "-g2012"])
def test_icarus_reads_any_name(tmp_path, standard):
    names = ("bool", "wreal", "wone", "logic", "#", "a(", "(*", "`a", "//", "wire")
    write_netlist(replace(random_netlist(random.Random(1), 10, 30, 2), inputs=names), tmp_path / "bool.v")
    assert subprocess.run(["iverilog", standard, "bool.v"], cwd=tmp_path).returncode == 0
