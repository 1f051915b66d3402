"""The command-line arguments that say how a table is read."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gomea.boolean.formats.table import Table


def add_table_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    default = "default: every output, or in a CSV the last column"
    add("--target", metavar="COLUMN", action="append", help=f"an output to solve; may be repeated ({default})")
    add("--ignore", metavar="COLUMN", action="append", help="a column or output to leave out; may be repeated")
    unlisted = "the output for input patterns that are in no row (default: dont-care in a CSV; a PLA's .type decides)"
    add("--unlisted", choices=("0", "dont-care"), help=unlisted)


def table_from(file: Path, arguments: Namespace) -> "Table":
    from gomea.boolean.formats.reading import read_table  # NumPy would slow --help

    return read_table(file, arguments.target, arguments.ignore, arguments.unlisted)
