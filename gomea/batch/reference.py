"""The description of a config's keys that `list` and the docs show."""

import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import MISSING
from typing import NamedTuple

from gomea.batch.labels import spell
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


def _width() -> int:
    return min(max(60, shutil.get_terminal_size((100, 0)).columns - 1), 120)


def overview(every: Sequence[Topic]) -> str:
    """A line for each problem and algorithm, with the first sentence of its summary."""
    lines, indent = [], 4 + max(len(topic.name) for topic in every)
    for group in ("problems", "algorithms"):
        lines.append(group.capitalize())
        for topic in every:
            if topic.group == group and f"{topic.name}s" != group:
                sentence = topic.summary.partition(". ")[0].removesuffix(".")
                shortened = textwrap.shorten(sentence, _width() - indent, placeholder=" ...")
                lines.append(f"  {topic.name}".ljust(indent) + shortened)
    lines.append(f"\nOther sections of a config: {', '.join(SECTIONS)}")
    lines.append("For options: gomea-batch list NAME, list problems, list algorithms or list all")
    return "\n".join(lines)


def options_text(topic: Topic) -> str:
    """Laid out as --help is."""
    lines = [topic.heading, textwrap.fill(topic.summary, _width()), ""]
    indent = " " * (4 + max(len(name) for name, *_ in topic.rows))
    for name, meaning, values, default in topic.rows:
        ending = "; required" if default == "required" else f"; default: {default}" * bool(default)
        for start, text in (f"  {name}".ljust(len(indent)), meaning), (indent, f"({values}{ending})"):
            lines += textwrap.wrap(
                text, _width(), initial_indent=start, subsequent_indent=indent, break_on_hyphens=False
            )
    return "\n".join(lines)


def markdown(chosen: Iterable[Topic]) -> str:
    sections = ["# Options\n\nWritten by `gomea-batch list --markdown`. [Configs](configs.md) explains the format.\n"]
    for topic in chosen:
        rows = [OPTION_COLUMNS, ["---"] * len(OPTION_COLUMNS), *((f"`{name}`", *rest) for name, *rest in topic.rows)]
        table = "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in rows)
        sections.append(f"## `{topic.heading}`\n\n{topic.summary}\n\n{table}")
    return "\n".join(sections)
