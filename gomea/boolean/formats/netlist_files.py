"""Reads and writes a netlist in the format of a file's extension."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from io import TextIOWrapper
from pathlib import Path

from gomea.boolean.formats import writers
from gomea.boolean.formats.aiger import aiger, read_aiger
from gomea.boolean.formats.blif import read_blif
from gomea.boolean.formats.netlist import Netlist
from gomea.core.command import write_bytes
from gomea.core.errors import InputError, unknown

_TEXT_WRITERS: dict[str, Callable[[Netlist, str], Iterator[str]]] = {
    ".blif": writers.blif,
    ".v": writers.verilog,
    ".eqn": writers.eqn,
    ".py": writers.python,
    ".dot": writers.graphviz,
}
NETLIST_EXTENSIONS = (".aig", ".aag", *_TEXT_WRITERS)  # that can be written


def is_netlist(path: Path) -> bool:
    """Whether `read_netlist` is the reader for a file of this name."""
    return _suffix(path) in (".aig", ".aag", ".blif")


def read_netlist(path: Path) -> Netlist:
    """Reads a combinational AIGER or BLIF file, gzipped or not."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            is_blif = _suffix(path) == ".blif"
            netlist = read_blif(TextIOWrapper(stream, "utf-8-sig")) if is_blif else read_aiger(stream)
        if not netlist.inputs or not netlist.outputs:
            raise InputError("a netlist needs at least one input and one output")
    except UnicodeDecodeError:
        raise InputError(f"{path}: its text is not UTF-8") from None
    except (OSError, EOFError, zlib.error, InputError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    return netlist


def write_netlist(netlist: Netlist, path: Path) -> None:
    """Replaces the file whole. Where the format names the circuit, it gets the file's name."""
    suffix = path.suffix.lower()
    if suffix in _TEXT_WRITERS:
        write_bytes(path, "\n".join([*_TEXT_WRITERS[suffix](netlist, path.stem), ""]).encode())
    elif suffix in NETLIST_EXTENSIONS:
        write_bytes(path, b"".join(aiger(netlist, binary=suffix == ".aig")))
    else:
        raise InputError(f"{path}: {unknown('extension', path.suffix, NETLIST_EXTENSIONS)}")


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
