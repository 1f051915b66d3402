"""The description of a config's keys that `list` and the docs show."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import MISSING
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from gomea.batch.labels import spell
from gomea.batch.rich_tables import wrapping_table
from gomea.batch.schema import ALGORITHMS, PROBLEMS, SECTIONS, AlgorithmEntry, Entry
from gomea.core.options import Option, Options

OPTION_COLUMNS = ("option", "meaning", "values", "default")


class Topic(NamedTuple):
    name: str
    group: str  # "problems", "algorithms" or "sections"
    heading: str
    summary: str
    rows: list[tuple[str, str, str, str]]


def topics() -> Iterator[Topic]:
    for name, kind in SECTIONS.items():
        yield _topic(name, "sections", f"[{name}]", kind)
    for section, common, kinds in (("problem", Entry, PROBLEMS), ("algorithm", AlgorithmEntry, ALGORITHMS)):
        yield _topic(section, f"{section}s", f"[[{section}]]", common)
        for name, named in kinds.items():
            yield _topic(name, f"{section}s", f'[[{section}]] name = "{name}"', named)


def _topic(name: str, group: str, heading: str, kind: type[Options]) -> Topic:
    summary = " ".join((kind.__doc__ or "").split("\n\n")[0].split())
    rows = [(item.name, item.meaning, item.kind.allowed, _default(item)) for item in kind.options()]
    return Topic(name, group, heading, summary, rows)


def _default(item: Option) -> str:
    return "required" if item.default is MISSING else item.unset if item.default is None else spell(item.default)


def overview(every: Sequence[Topic]) -> str:
    """A line for each problem and algorithm."""
    lines, width = [], max(60, shutil.get_terminal_size((120, 0)).columns)
    indent = 4 + max(len(topic.name) for topic in every)
    for group in ("problems", "algorithms"):
        lines.append(group.capitalize())
        for topic in every:
            if topic.group == group and f"{topic.name}s" != group:
                summary = textwrap.shorten(topic.summary, width - indent - 1, placeholder=" ...")
                lines.append(f"  {topic.name}".ljust(indent) + summary)
    lines.append(f"\nOther sections of a config: {', '.join(SECTIONS)}")
    lines.append("For the options: gomea-batch list NAME, or list problems, list algorithms, list all")
    return "\n".join(lines)


def show_options(chosen: Iterable[Topic]) -> None:
    console = Console(width=None if sys.stdout.isatty() else 200)
    for topic in chosen:
        console.print(Text(f"{topic.heading}\n{topic.summary}", "bold"), soft_wrap=True)
        console.print(wrapping_table(OPTION_COLUMNS, topic.rows))


def markdown(chosen: Iterable[Topic]) -> str:
    sections = ["# Options\n\nWritten by `gomea-batch list --markdown`. [Configs](configs.md) explains the format.\n"]
    for topic in chosen:
        rows = [OPTION_COLUMNS, ["---"] * len(OPTION_COLUMNS), *((f"`{name}`", *rest) for name, *rest in topic.rows)]
        table = "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in rows)
        sections.append(f"## `{topic.heading}`\n\n{topic.summary}\n\n{table}")
    return "\n".join(sections)
