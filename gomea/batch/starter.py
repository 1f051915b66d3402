"""`gomea-batch init`. `starters` is a link to the project's configs, so that a wheel holds them too."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from gomea.core.errors import InputError, unknown

_STARTERS = {path.stem: path for path in sorted(Path(__file__).with_name("starters").glob("*.toml"))}


def add_arguments(parser: ArgumentParser) -> None:
    names = ", ".join(_STARTERS)
    parser.add_argument(
        "name",
        metavar="NAME",
        nargs="?",
        default="even_parity",
        help=f"writes NAME.toml here; one of {names} (default: %(default)s)",
    )


def main(arguments: Namespace) -> int:
    name = arguments.name.lower().removesuffix(".toml").replace("-", "_")
    if name not in _STARTERS:
        raise unknown("config", arguments.name, _STARTERS)
    target = Path(f"{name}.toml")
    try:
        with target.open("xb") as file:
            file.write(_STARTERS[name].read_bytes())
    except FileExistsError:
        raise InputError(f"{target} exists already and is left as it is") from None
    print(f"Wrote {target}. Run it with: gomea-batch {target}")
    return 0
