"""The linkage that a run learned, as a matrix over pairs of loci."""

import numpy as np
from matplotlib.axes import Axes

from gomea.report.figures.layout import Topic
from gomea.report.logs import LearnedLinkage
from gomea.report.runs import Floats

TOPIC = Topic(
    "linkage",
    "Learned linkage",
    "A locus is a position in the tree, numbered level by level from the root. Darker pairs belong together more.",
    "This is what the first run learned about which positions depend on each other. The colour is their mutual "
    "information or, for a model without that, how small a group holds both. Of a large tree only the top is shown.",
)


def strengths(model: LearnedLinkage) -> Floats:
    """Per pair of loci. The diagonal is NaN, since its large values would pale the rest."""
    if model.mutual_information is not None:
        matrix = model.mutual_information.copy()
    else:
        loci = 1 + max((locus for subset in model.subsets for locus in subset), default=0)
        matrix = np.zeros((loci, loci))
        for subset in sorted(filter(None, model.subsets), key=len, reverse=True):
            matrix[np.ix_(subset, subset)] = 1 / len(subset)
    np.fill_diagonal(matrix, np.nan)
    return matrix


def draw(axes: Axes, *, model: LearnedLinkage) -> None:
    matrix = strengths(model)
    box = axes.get_position()
    axes.set_position((box.x0, box.y0, 0.72 * box.width, box.height))  # leaves room for the colour bar
    image = axes.imshow(matrix, cmap="Blues", vmin=0, interpolation="none")
    name = "1 / loci in the subset" if model.mutual_information is None else "Mutual information"
    axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.05, 1)), label=name)
    axes.grid(False)
    axes.locator_params(integer=True, nbins=5)
    axes.set(xlabel="Locus", ylabel="Locus")
    axes.set_title(f"Population {model.population_index + 1}, generation {model.generation}")
