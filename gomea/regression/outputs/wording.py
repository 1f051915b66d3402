"""What `fit` prints. The page and the exported files say the same in the same words."""

import math
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from gomea.core.command import counted
from gomea.core.limits import StopReason
from gomea.core.program import Primitive
from gomea.regression.accuracy import Accuracy, loss
from gomea.regression.annealing.search import SearchProgress
from gomea.regression.data.dataset import Dataset
from gomea.regression.fitting import Fit, ScoredModel
from gomea.regression.models.model import Model
from gomea.regression.models.notation import name_text
from gomea.regression.preparation import redundant_inputs

_MOST_ROWS = 12  # of the printed table; the files have the whole front
_MOST_NOTES = 20
_FEW_ROWS = 20
_HEADINGS = {"r2": "R²", "rmse": "RMSE", "accuracy": "accuracy", "log_loss": "log loss"}


def findings(dataset: Dataset) -> Iterator[str]:
    yield printable(overview(dataset))
    found = notes(dataset)
    yield from (_wrapped("Note: ", printable(note)) for note in found[:_MOST_NOTES])
    if len(found) > _MOST_NOTES:
        yield f"... and {counted(len(found) - _MOST_NOTES, 'more note')}, which a .json or .html file lists"


def overview(dataset: Dataset) -> str:
    rows = counted(len(dataset.training.target), "row")
    if dataset.test is not None:
        rows += f" to fit and {len(dataset.test.target):,} to test"
    classes = f", with the classes {', '.join(dataset.classes)}" if dataset.classes else ""
    inputs = counted(len({item.column for item in dataset.inputs}), "input")
    return f"{dataset.file}: {rows}, {inputs}; the target is {dataset.target.title}{classes}"


def notes(dataset: Dataset) -> list[str]:
    found, names = list(dataset.notes), dataset.names
    for at, first in redundant_inputs(dataset.training.inputs).items():
        found.append(f"{names[at]} is left out: it {'is constant' if first is None else f'repeats {names[first]}'}")
    return found


def progress_detail(state: SearchProgress, dataset: Dataset) -> str:
    if not math.isfinite(state.error):
        return ""
    best = f"log loss down {1 - state.error:.0%}" if dataset.classes else f"R² {measure_text('r2', 1 - state.error)}"
    return f"{best} with {counted(state.nodes, 'node')}"


def results(fit: Fit, dataset: Dataset) -> Iterator[str]:
    header, *rows = front_table(fit, dataset)
    shown = _telling(fit)
    marks = [" ", *("*" if at == fit.chosen else " " for at in shown)]
    lines = [header, *(rows[at] for at in shown)]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header) - 1)]
    yield ""
    for mark, (*figures, formulas) in zip(marks, lines, strict=True):
        lead = f"{mark} {'  '.join(map(str.rjust, figures, widths))}  "
        for formula in formulas.split("\n"):
            yield _wrapped(lead, formula)
            lead = " " * len(lead)
    for guess in fit.guesses:
        yield from ("", "Your guess, with its constants fitted:")
        yield from (_wrapped("  ", line, 4) for line in (*equations(guess, dataset), *accuracies(guess, dataset)))
    yield ""
    yield "Recommended (*):"
    yield from (_wrapped("  ", equation, 4) for equation in equations(fit.recommended, dataset))
    yield ""
    yield from (_wrapped("  ", line) for line in (*summary(fit, dataset), *legend(fit.recommended, dataset)))
    for caution in cautions(fit, dataset):
        yield ""
        yield _wrapped("", caution)


def front_table(fit: Fit, dataset: Dataset) -> list[list[str]]:
    """A header, then a row per model. The last cell has a line per formula."""
    names = ("accuracy", "log_loss") if dataset.classes else ("r2", "rmse")
    header = [_HEADINGS[name] for name in names] + [f"test {_HEADINGS[name]}" for name in names if dataset.test]
    if len(dataset.classes) == 2:
        header.append(printable(_left_sides(dataset)[0]))
    else:
        header.append("score of each class" if dataset.classes else printable(dataset.target.name))
    table = [["nodes", *header]]
    for scored in fit.front:
        figures = [measure_text(name, part[name]) for part in (scored.training, scored.test) if part for name in names]
        formulas = [model.formula(dataset.names) for model in scored.formulas]
        if len(formulas) > 1:
            formulas = [f"{label}: {formula}" for label, formula in zip(dataset.classes, formulas, strict=True)]
        table.append([str(scored.model.nodes), *figures, "\n".join(map(printable, formulas))])
    return table


def equations(scored: ScoredModel, dataset: Dataset) -> list[str]:
    sides = zip(_left_sides(dataset), scored.formulas, strict=True)
    return [printable(f"{left} = {model.formula(dataset.names)}") for left, model in sides]


def accuracies(scored: ScoredModel, dataset: Dataset) -> Iterator[str]:
    fitted = f"on the {counted(len(dataset.training.target), 'row')} fitted"
    yield f"{counted(scored.model.nodes, 'node')}; {accuracy_text(scored.training, dataset)} {fitted}"
    if dataset.test is not None and scored.test is not None:
        tested = f"on the {counted(len(dataset.test.target), 'test row')}"
        if math.isnan(loss(scored.test)):
            yield "It is undefined on some test rows, which lie outside the ranges that were fitted"
        else:
            yield f"{accuracy_text(scored.test, dataset)} {tested}, which had no say"


def summary(fit: Fit, dataset: Dataset) -> Iterator[str]:
    yield from accuracies(fit.recommended, dataset)
    if dataset.classes:
        many = "The probability of a class is its exp(score) over the sum of those of all classes"
        yield many if len(dataset.classes) > 2 else "The probability is 1/(1 + exp(-log-odds))"


def legend(scored: ScoredModel, dataset: Dataset) -> Iterator[str]:
    """What each input of a model means, and the range in which the model was fitted."""
    for at in scored.model.columns:
        item, values = dataset.inputs[at], dataset.training.inputs[:, at]
        if item.category is None:
            meaning = f"{_range_text(values.min(), values.max())} {item.unit}".strip() + " in the data"
            meaning += "" if item.fill is None else f"; {item.fill:g} where it is missing"
        else:
            meaning = f"1 if {item.column} is {item.category}, else 0"
        yield printable(f"{name_text(item.name)}: {meaning}")


def cautions(fit: Fit, dataset: Dataset) -> Iterator[str]:
    scored, classes = fit.recommended, bool(dataset.classes)
    mean = "the shares of the classes" if classes else "the mean"
    line = "logistic regression" if classes else "a straight line"
    yield from (unused_start(model, dataset.names) for model in fit.unused_starts[:3])
    if not np.ptp(dataset.training.target):
        yield "The target is the same in every row."
        return
    if not fit.beats_mean:
        yield f"No formula was found that is better than {mean}: as far as these rows show, the inputs do not help."
    elif scored.test is not None and scored.test["r2"] <= 0:
        yield f"On the test rows this formula is no better than {mean}."
    elif all(map(_is_linear, scored.formulas)):
        if fit.stop_reason is not StopReason.SOLVED:
            yield f"This is {line}: no curved formula was found that is clearly better."
    elif not fit.beats_line:
        yield f"On new rows, expect this formula to be no better than {line} in all inputs."
    if _large_values_dominate(fit, dataset):
        advice = f"To fit relative errors, give --weights a column of 1/{dataset.target.name}^2."
        yield printable(
            f"The error is larger than many values of the target, because its largest ones dominate. {advice}"
        )
    if len(dataset.training.target) < _FEW_ROWS and scored.model.columns:
        yield f"With only {len(dataset.training.target)} rows, other formulas may fit as well. Check it on new ones."
    if fit.stop_reason is StopReason.INTERRUPTED:
        yield "The search was interrupted, so these are the best formulas so far."


def unused_start(model: Model, names: Sequence[str]) -> str:
    causes = "it has too many nodes, may be undefined in or near the data's ranges, or needs closer first constants"
    return printable(f"The start {model.formula(names)} could not be fitted: {causes}.")


def accuracy_text(measures: Accuracy, dataset: Dataset) -> str:
    if dataset.classes:
        return ", ".join(f"{_HEADINGS[name]} {measure_text(name, measures[name])}" for name in ("accuracy", "log_loss"))
    error = printable(f"RMSE {measure_text('rmse', measures['rmse'])} {dataset.target.unit}".strip())
    return f"R² {measure_text('r2', measures['r2'])}, {error}"


def measure_text(name: str, value: float) -> str:
    """R² gets the digits that it takes to tell it from 1."""
    if math.isnan(value):
        return "undefined"
    if name == "accuracy":
        return f"{value:.1%}"
    if name != "r2" and not value:
        return "0"
    if name != "r2" or value < -100:
        return f"{value:#.3g}".removesuffix(".") if not 1000 <= abs(value) < 1e6 else f"{value:.0f}"
    return "1" if value > 1 - 1e-12 else f"{value:z.{min(12, max(4, 1 - math.floor(math.log10(1 - value))))}f}"


def printable(text: str) -> str:
    """A user's text without the characters that would steer a terminal or end a comment's line."""
    return text if text.isprintable() else "".join(item if item.isprintable() else " " for item in text)


def _range_text(low: float, high: float) -> str:
    """With more digits where the ends are close, as time stamps are."""
    digits = 5 + max(0, math.floor(math.log10(max(-low, high) / (high - low)))) if high > low else 5
    return f"{low:.{digits}g} to {high:.{digits}g}"


def _left_sides(dataset: Dataset) -> list[str]:
    target = name_text(dataset.target.name)
    kind = "score" if len(dataset.classes) > 2 else "log-odds"
    return [f"{kind}({target} is {label})" for label in dataset.modelled_classes] or [target]


def _telling(fit: Fit) -> list[int]:
    """The models to print: the ends, the recommended one, and those that gain the most over the one before."""
    logs = [math.log(max(loss(scored.training), 1e-300)) for scored in fit.front]
    shown = list(range(len(logs)))
    while len(shown) > max(4, _MOST_ROWS // len(fit.recommended.formulas)):
        gains = ((logs[before] - logs[at], at) for before, at in pairwise(shown[:-1]))
        shown.remove(min((gain, at) for gain, at in gains if at != fit.chosen)[1])
    return shown


def _wrapped(lead: str, text: str, hanging: int = 0) -> str:
    """Only a terminal gets broken lines, so that a pipe or a file has each formula whole."""
    width = shutil.get_terminal_size().columns - len(lead)
    if not sys.stdout.isatty() or width < 30:
        return lead + text
    lines = textwrap.wrap(text, width, subsequent_indent=" " * hanging, break_long_words=False, break_on_hyphens=False)
    return lead + f"\n{' ' * len(lead)}".join(lines)


def _large_values_dominate(fit: Fit, dataset: Dataset) -> bool:
    """Whether a fit that looks good says little of a quarter of the rows, as when the target spans many decades."""
    _, target, weights = dataset.training
    if dataset.classes or weights is not None or target.min() <= 0 or fit.recommended.training["r2"] < 0.9:
        return False
    return bool(np.quantile(target, 0.25) < min(fit.recommended.training["rmse"], target.max() / 1000))


def _is_linear(model: Model) -> bool:
    def degree(primitive: Primitive, operands: Sequence[int]) -> int:
        if not operands:
            return int(primitive.value is None)
        if primitive.name in ("add", "sub", "neg") or (primitive.name == "div" and not operands[1]):
            return max(operands)
        return sum(operands) if primitive.name == "mul" else 2 * max(operands)

    return model.program.fold(degree) <= 1
