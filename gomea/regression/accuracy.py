"""How well a model predicts some rows."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from gomea.regression.classification import ClassModel
from gomea.regression.data.dataset import Observations
from gomea.regression.models.model import BLOCK_ROWS, Floats, Model

Accuracy = dict[str, float]  # r2 and rmse; or for classes accuracy, log_loss and r2. NaN where it is undefined


class Scorer:
    """Measures models on some rows. Every measure is weighted.

    R² of classes compares the probabilities with 1 for the true class and 0 for the others.
    """

    def __init__(self, rows: Observations, of_classes: bool) -> None:
        self._rows = rows
        _, target, weights = rows
        self._total_weight = len(target) if weights is None else weights.sum()
        if of_classes:
            shares = np.bincount(target.astype(np.intp), weights) / self._total_weight
            self._variance = 1 - float(shares @ shares)
        else:
            squares = np.square(target - np.average(target, weights=weights))
            self._variance = float(np.average(squares, weights=weights)) if np.ptp(target) else 0.0

    def accuracy(self, model: Model | ClassModel) -> Accuracy:
        with np.errstate(all="ignore"):
            if isinstance(model, Model):
                [error] = self._means(lambda block: [np.square(model.predict(block.inputs) - block.target)])
                measures = {"r2": self._explained(error), "rmse": math.sqrt(error)}
            else:
                right, log_loss, error = self._means(partial(_class_losses, model))
                measures = {"accuracy": right, "log_loss": log_loss, "r2": self._explained(error)}
        return {name: value if math.isfinite(value) else math.nan for name, value in measures.items()}

    def _means(self, measures: Callable[[Observations], list[Floats]]) -> list[float]:
        """Of values per row, which are computed in blocks so that memory does not grow with the rows."""
        sums = []
        for first in range(0, len(self._rows.target), BLOCK_ROWS):
            block = self._rows.part(slice(first, first + BLOCK_ROWS))
            sums.append(
                [(values if block.weights is None else values * block.weights).sum() for values in measures(block)]
            )
        return [float(total / self._total_weight) for total in np.sum(sums, axis=0)]

    def _explained(self, error: float) -> float:
        return 1 - error / self._variance if self._variance > 0 else math.nan if error else 1.0


def _class_losses(model: ClassModel, rows: Observations) -> list[Floats]:
    """Per row: whether the most probable class is right, the log loss, and the squared error of the probabilities."""
    logs = model.log_probabilities(rows.inputs)
    of_truth = logs[np.arange(len(logs)), rows.target.astype(np.intp)]
    right = np.where(np.isnan(of_truth), np.nan, logs.argmax(axis=1) == rows.target)
    return [right, 0.0 - of_truth, np.exp(2 * logs).sum(axis=1) - 2 * np.exp(of_truth) + 1]


def loss(measures: Accuracy) -> float:
    """What the search lowers."""
    return measures["rmse" if "rmse" in measures else "log_loss"]
