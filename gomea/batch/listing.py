"""`gomea-batch list`."""

from argparse import ArgumentParser, Namespace

from gomea.core.errors import unknown

_GROUPS = ("problems", "algorithms")
_EVERYTHING = "all"


def add_arguments(parser: ArgumentParser) -> None:
    meaning = (
        "show the options of this problem, algorithm or section of a config; `problems`, `algorithms` and `all` show "
        "those of several (default: a line on each problem and algorithm)"
    )
    parser.add_argument("name", metavar="NAME", nargs="?", help=meaning)
    parser.add_argument("--markdown", action="store_true", help="write the options as Markdown tables")


def main(arguments: Namespace) -> int:
    from gomea.batch.reference import markdown, options_text, overview, topics

    name = (arguments.name or _EVERYTHING).lower()
    chosen = [topic for topic in topics() if name in (topic.name, topic.group, _EVERYTHING)]
    if not chosen:
        raise unknown("name", arguments.name, dict.fromkeys([*_GROUPS, *(topic.name for topic in topics())]))
    if arguments.markdown:
        print(markdown(chosen), end="")
    elif not arguments.name:
        print(overview(chosen))
    else:
        print(*map(options_text, chosen), sep="\n\n")
    return 0
