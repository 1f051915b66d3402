"""Writes a result folder's files from its journal."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from numbers import Real
from typing import Any

from gomea import __version__
from gomea.batch.backlog import Backlog
from gomea.batch.config import Config
from gomea.batch.folder.journal import Journal, Record, RunEntry
from gomea.batch.folder.manifest import manifest_text
from gomea.batch.folder.ownership import (
    EARLIER_ROWS_FILE,
    EARLIER_SOLUTIONS_FILE,
    SOLUTIONS_FILE,
    OwnFiles,
)
from gomea.batch.folder.rerun import RerunCopies
from gomea.batch.identity.definition import probe_definition
from gomea.batch.identity.file_reads import checksum
from gomea.batch.identity.fingerprint import fingerprint
from gomea.batch.identity.importer import source_of
from gomea.batch.labels import spell
from gomea.batch.plan import Cell
from gomea.core.files import write_atomically
from gomea.core.record import (
    GENERATION_COLUMNS,
    GENERATIONS_FILE,
    KEY_COLUMNS,
    LINKAGE_FILE,
    MANIFEST_FILE,
    PROBES_FILE,
    RUN_COLUMNS,
    RUNS_FILE,
    SUMMARY_FILE,
    TRACE_COLUMNS,
    TRACES_FILE,
    ColumnType,
    GroupKey,
)
from gomea.report.cells import as_cell, as_text, csv_text, start_csv
from gomea.report.study import Study
from gomea.report.summary import Summary

_LONGEST_ERROR = 500  # characters in a cell
_LARGE_FILES = (
    *(RUNS_FILE, TRACES_FILE, SOLUTIONS_FILE, GENERATIONS_FILE, LINKAGE_FILE),
    *(EARLIER_ROWS_FILE, EARLIER_SOLUTIONS_FILE),
)


class ResultWriter:
    def __init__(self, config: Config, work: Sequence[tuple[Cell, Backlog]], journal: Journal, shard: str | None):
        self._work, self._journal, self._shard, self._logs = work, journal, shard, config.logs
        self._files = OwnFiles(journal)
        modules = {binding[0] for cell, _ in work for binding in cell.bindings}
        self._copies = RerunCopies(config, self._files, filter(None, map(source_of, modules)))

    def write(self) -> Study:
        """Returns the results as a report would read them."""
        journal, cells = self._journal, [cell for cell, _ in self._work]
        measures, option_columns = self._further_columns()
        if self._state() not in journal.notes["written"]:
            self._write_runs(list(measures.values()), [*RUN_COLUMNS, *measures, *option_columns])
            self._write_earlier_runs()
            journal.note("written", self._state())
        self._write_probes()
        read = {name for _, backlog in self._work for name in journal.files_read.get(backlog.definition, ())}
        self._copies.add(map(journal.inputs.path, read))
        with self._files.writing(MANIFEST_FILE) as file:
            file.write(manifest_text(cells, journal, self._shard, measures, option_columns, self._copies))
        self._files.make_room(SUMMARY_FILE)
        study = Study.read([self._files.folder])
        with write_atomically(self._files.folder / SUMMARY_FILE) as file:
            file.write(csv_text(Summary._fields, study.summaries))
        return study

    def rows(self) -> Iterator[Record]:
        """Each row of runs.csv by its columns, with the run's solution and trace."""
        measures, option_columns = self._further_columns()
        for cell, run in self._current_runs():
            measured = {column: run.get("measures", {}).get(name) for column, name in measures.items()}
            yield run | measured | dict(zip(option_columns, cell.varied.values(), strict=True))

    def earlier_entries(self) -> Iterator[RunEntry]:
        """The runs in the journal that the config no longer asks for, or that no longer hold."""
        wanted: dict[str, list[tuple[int, ...]]] = {}
        for cell, backlog in self._work:
            for population in {*backlog.verdicts, backlog.population}:
                wanted.setdefault(probe_definition(cell.definition, population), []).append(cell.seeds)
        journal = self._journal
        for entries in (*journal.format1_runs.values(), *journal.outdated_runs.values()):
            yield from (entries[seed] for seed in sorted(entries))
        for definition, entries in journal.runs.items():
            yield from (entries[seed] for seed in sorted(set(entries).difference(*wanted.get(definition, ()))))

    def _current_runs(self) -> Iterator[tuple[Cell, Record]]:
        """The runs of the config, in its order and under its labels."""
        for cell, backlog in self._work:
            labels = cell.name._asdict() | {"bisection": cell.repeat}
            for run in self._journal.read(backlog.entries):
                run.update(labels)
                yield cell, run

    def _further_columns(self) -> tuple[dict[str, str], list[str]]:
        """Each measure by its column, and the columns of the options. A prefix keeps equal names apart."""
        names = (name for _, backlog in self._work for name in self._journal.measures.get(backlog.definition, ()))
        measures = {f"measure_{name}" if name in RUN_COLUMNS else name: name for name in names}
        options = self._work[0][0].varied if self._work else {}
        uses = Counter([*RUN_COLUMNS, *measures, *(name for _, name in options)])
        return measures, [name if uses[name] == 1 else f"{section}_{name}" for section, name in options]

    def _state(self) -> str:
        """Changes with the runs to report and with the large files, which are slow to write but quick to check."""
        runs = [
            (cell.name, cell.repeat, spell(cell.varied), [entry.offset for entry in backlog.entries])
            for cell, backlog in self._work
        ]
        earlier = [entry.offset for entry in self.earlier_entries()]
        files = [path.is_file() and checksum(path) for path in map(self._files.folder.joinpath, _LARGE_FILES)]
        return fingerprint(repr((runs, earlier)), files, __version__)

    def _write_runs(self, measures: Sequence[str], columns: Sequence[str]) -> None:
        with ExitStack() as stack:
            runs = stack.enter_context(self._sheet(RUNS_FILE, columns))
            traces = stack.enter_context(self._sheet(TRACES_FILE, KEY_COLUMNS | TRACE_COLUMNS))
            solutions = stack.enter_context(self._files.writing(SOLUTIONS_FILE))
            if self._logs.generations:
                generations = stack.enter_context(self._sheet(GENERATIONS_FILE, KEY_COLUMNS | GENERATION_COLUMNS))
            else:
                self._files.remove(GENERATIONS_FILE)
            if self._logs.linkage:
                linkage = stack.enter_context(self._files.writing(LINKAGE_FILE))
            else:
                self._files.remove(LINKAGE_FILE)
            for cell, run in self._current_runs():
                row, key = _row(run), {name: run[name] for name in KEY_COLUMNS}
                key_cells, measured = row[: len(key)], run.get("measures", {})
                runs.writerow([*row, *map(measured.get, measures), *map(_option_cell, cell.varied.values())])
                traces.writerows([key_cells + point for point in run.get("trace", ())])
                solutions.write(f"{json.dumps(key | {'solution': run.get('solution')})}\n")
                if "generation_log" in run:
                    generations.writerows([key_cells + logged for logged in run["generation_log"]])
                for model in run.get("linkage_log", ()):
                    linkage.write(f"{json.dumps(key | model, separators=(',', ':'))}\n")

    def _write_earlier_runs(self) -> None:
        if not (entries := list(self.earlier_entries())):
            self._files.remove(EARLIER_ROWS_FILE)
            self._files.remove(EARLIER_SOLUTIONS_FILE)
            return
        with self._sheet(EARLIER_ROWS_FILE, RUN_COLUMNS) as rows, self._files.writing(EARLIER_SOLUTIONS_FILE) as whole:
            for run in self._journal.read(entries):
                rows.writerow(_row(run))
                whole.write(f"{json.dumps(run)}\n")

    def _write_probes(self) -> None:
        probes = [
            map(as_cell, (*cell.name, size, enough, cell.repeat))
            for cell, backlog in self._work
            for size, enough in backlog.verdicts.items()
        ]
        if not probes:
            self._files.remove(PROBES_FILE)
            return
        with self._sheet(PROBES_FILE, (*GroupKey._fields, "population", "all_solved", "bisection")) as sheet:
            sheet.writerows(probes)

    @contextmanager
    def _sheet(self, name: str, columns: Iterable[str]) -> Iterator[Any]:
        with self._files.writing(name) as file:
            yield start_csv(file, columns)


def _option_cell(value: object) -> str:
    return "" if value is None else spell(value) if isinstance(value, Real) else as_text(spell(value))


def _one_line(text: str | None) -> str:
    return as_text(" ".join(text[:_LONGEST_ERROR].split())) if text else ""


_FORMATS: dict[ColumnType, Any] = {ColumnType.LABEL: as_text, ColumnType.TRUTH: as_cell}
_FORMATTED = [
    (position, _one_line if name == "error" else _FORMATS[kind])
    for position, (name, kind) in enumerate(RUN_COLUMNS.items())
    if kind in _FORMATS or name == "error"
]


def _row(run: Record) -> list[object]:
    row = list(map(run.get, RUN_COLUMNS))
    for position, convert in _FORMATTED:
        row[position] = convert(row[position])
    return row
