import numpy as np

from gomea.regression import preparation
from gomea.regression.data.dataset import Observations
from gomea.regression.data.redundancy import redundant_inputs
from gomea.regression.preparation import distinct_rows


def test_columns_that_differ_only_in_a_late_row_are_kept():
    a, late = np.arange(3000.0), np.arange(3000) == 2999
    assert redundant_inputs(np.column_stack([a, late, a + late, 0 * a, a + late, a])) == {3: None, 4: 2, 5: 0}


def test_a_sample_of_many_rows_has_their_ranges_and_counts_whatever_their_order(monkeypatch):
    monkeypatch.setattr(preparation, "_MOST_ROWS", 100)
    rng = np.random.default_rng(1)
    table = np.column_stack([rng.normal(size=5000), np.arange(5000) < 3, rng.normal(size=5000)]).repeat(2, axis=0)
    first, second = (
        distinct_rows(Observations(rows[:, :2], rows[:, 2]), [0, 1]) for rows in (table, rng.permutation(table))
    )
    assert all(map(np.array_equal, first, second))
    assert 100 <= len(first.target) <= 106
    assert (first.weights == 2).all()
    assert np.array_equal(np.ptp(np.column_stack(first[:2]), axis=0), np.ptp(table, axis=0))
