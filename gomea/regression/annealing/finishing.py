"""Turns what the search found into models: refitted on all rows, simplified, and in the data's units."""

from collections.abc import Iterable, Sequence
from math import inf, log
from typing import NamedTuple

import numpy as np

from gomea.core.budget import Budget
from gomea.core.program import Program
from gomea.regression.annealing.constants import ConstantFitter, within_float_digits
from gomea.regression.annealing.openings import straight_line
from gomea.regression.annealing.sample import TrainingRows
from gomea.regression.annealing.trees import Tree, entries_of, program_of, tree_of, unpack
from gomea.regression.annealing.tuner import EXACT_ERROR, Tuner
from gomea.regression.models.model import Model
from gomea.regression.models.operators import number
from gomea.regression.models.simplification import simplified

_MOST_LINE_INPUTS = 63
_LEAST_NOISE = 0.1  # Noise that grows has a variance in proportion to prediction² plus this share of its mean.
_GROWING_NOISE_NATS = 2  # the cost of assuming such noise
_LINE_STEPS = 8  # A logistic line needs several.


class RefittedModel(NamedTuple):
    model: Model
    error: float  # the training loss, as a share of a constant's
    log_error: float  # expected on new rows


class Finisher:
    def __init__(self, rows: TrainingRows, operators: Sequence[str], max_nodes: int, budget: Budget) -> None:
        self._rows, self._operators, self._max_nodes, self._budget = rows, operators, max_nodes, budget
        self._sample = rows.sample(rows.rows)
        self._tuner = Tuner(self._sample, max_nodes, budget)

    def constant(self) -> RefittedModel:
        count, sample = max(2, self._sample.rows), self._sample
        value = number(float(f"{sample.constant:.{6 if self._rows.varies else 15}g}"))
        log_error = 2 / count if sample.logistic else 2 * log(count / (count - 1))
        return RefittedModel(Model(self._in_data_units(value)), 1.0, log_error)

    def front(self, trees: Iterable[Tree]) -> list[RefittedModel]:
        """The finished models that beat all smaller ones, both on the training rows and as expected on new ones."""
        models = [self.constant(), *(each for each in map(self.finish, trees) if each and each.error < 1)]
        front: list[RefittedModel] = []
        for each in sorted(models, key=lambda each: (each.model.nodes, each.log_error)):
            if not front or (each.log_error < front[-1].log_error and each.error < front[-1].error - EXACT_ERROR):
                front.append(each)
        return front

    def finish(self, tree: Tree) -> RefittedModel | None:
        """None if nothing but a constant is left, or if the data's units make the formula too large."""
        program = program_of(unpack(tree))
        fitter = self._fitter(simplified(program, self._operators)) or self._fitter(program)
        size = inf
        while fitter is not None:
            changed = fitter.make_exact()
            program = program_of(fitter.entries)
            tidy = simplified(program, self._operators) if changed else program
            if tidy.nodes == 1 and tidy.prefix[0].value is not None:
                return None
            smaller = self._fitter(tidy) if tidy.nodes < min(size, program.nodes) else None
            if smaller is None:
                fitter.shorten()
                model = Model(self._in_data_units(program_of(fitter.entries)))
                finished = RefittedModel(model, fitter.loss / self._sample.constant_loss, fitter.log_error)
                return finished if model.nodes <= self._max_nodes else None
            fitter, size = smaller, tidy.nodes
        return None

    def _fitter(self, program: Program) -> ConstantFitter | None:
        entries = entries_of(program)
        fitter = None if entries is None else ConstantFitter(self._tuner, entries)
        return fitter if fitter is not None and fitter.loss < inf else None

    def _in_data_units(self, program: Program) -> Program:
        program = simplified(self._rows.in_data_units(program), self._operators)
        # Folding multiplies short constants into long ones. Only beside an offset do those digits mean anything.
        return program if self._rows.has_offsets or not self._rows.varies else within_float_digits(program)

    def description_length(self, finished: RefittedModel) -> float:
        """In units of the log error. The shortest is recommended."""
        return finished.log_error + self._rows.node_price * finished.model.nodes - self._growing_noise_gain(finished)

    def _growing_noise_gain(self, finished: RefittedModel) -> float:
        """How much shorter the residuals are to describe as noise that grows with the prediction, if at all.

        With such noise a few large rows hold most of the squared error, and extra terms gain by fitting just those.
        """
        sample = self._sample
        if sample.logistic:
            return 0
        predictions = Model(self._rows.in_search_units(finished.model.program)).predict(self._rows.inputs.T)
        squares = np.square((self._rows.target - predictions) * sample.columns[-1, : sample.rows]) + EXACT_ERROR
        variances = np.square(predictions) + _LEAST_NOISE * np.mean(np.square(predictions)) + 1e-300
        gain = np.log(np.mean(squares)) - np.log(np.mean(squares / variances)) - np.mean(np.log(variances))
        return max(0, float(gain) - 2 * _GROWING_NOISE_NATS / sample.rows)

    def beats_line(self, finished: RefittedModel) -> bool:
        """Whether the model is expected to predict new rows better than a linear one of all inputs."""
        sample = self._sample
        line = straight_line(sample, min(_MOST_LINE_INPUTS, max(1, sample.rows // 2)))
        line_loss = Tuner(sample, line.nodes, self._budget).fit(tree_of(line), _LINE_STEPS)[1]

        def expected(program: Program, error: float) -> float:
            # Akaike's final prediction error, which one extreme row cannot sway as it does leaving rows out.
            constants = sum(primitive.value is not None for primitive in program.prefix)
            return sample.log_error(error) + log((sample.rows + constants) / max(1, sample.rows - constants))

        # The model was picked from many for its error, and the line was not.
        luck = self._rows.node_price * finished.model.nodes / 3
        return expected(finished.model.program, finished.error) + luck < expected(
            line, line_loss / sample.constant_loss
        )
