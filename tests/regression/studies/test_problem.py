import tomllib
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import r2_score

import gomea
from gomea.regression.models.model import Model

CONFIG = Path(__file__).parents[3] / "configs" / "regression.toml"


def generated(**options):
    return gomea.problem("regression", **{"formula": "a*b", "ranges": {"a": [1, 2], "b": [-3, 3]}} | options)


def write_data(path, factor=2):
    random = np.random.default_rng(1)
    speed, mass, trust = random.uniform(1, 5, (3, 40))
    table = np.column_stack([speed, factor * mass * speed**2 + random.normal(size=40), mass, trust])
    np.savetxt(path, table, delimiter=",", header="speed,energy,mass,trust", comments="")
    return table


def test_a_seed_splits_a_file_into_training_and_test_rows(tmp_path):
    table = write_data(tmp_path / "data.csv")
    problem = gomea.problem("regression", file=tmp_path / "data.csv", target="energy", weights="trust")
    assert (problem.names, len(problem.training.target), len(problem.test.target)) == (("speed", "mass"), 30, 10)
    rows = np.vstack([np.column_stack(part) for part in (problem.training, problem.test)])
    assert np.array(sorted(rows[:, :3].tolist())) == pytest.approx(np.array(sorted(table[:, [0, 2, 1]].tolist())))
    assert np.array_equal(problem.for_seed(2).test.target, problem.for_seed(3).for_seed(2).test.target)
    assert not np.array_equal(problem.for_seed(2).test.target, problem.test.target)

    measures = problem.measures(problem.parse("1.9*mass*speed^2"))
    for name, (inputs, target, weights) in ("train_r2", problem.training), ("test_r2", problem.test):
        predictions = 1.9 * inputs[:, 1] * inputs[:, 0] ** 2
        assert measures[name] == pytest.approx(r2_score(target, predictions, sample_weight=weights), abs=1e-11)


def test_a_batch_records_both_scores_and_runs_again_when_the_data_changes(tmp_path):
    config = {
        "seeds": 2,
        "limits": {"evaluations": 2000},
        "problem": {"name": "regression", "file": str(tmp_path / "data.csv"), "target": "energy"},
        "algorithm": [{"name": "gp-gomea"}, {"name": "auto"}],
    }
    for factor in 2, 3:
        write_data(tmp_path / "data.csv", factor)
        rows = list(gomea.run_batch(config, tmp_path, workers=1, report=False).runs())
        problem = gomea.problem("regression", file=tmp_path / "data.csv", target="energy")
        assert len(rows) == 4
        for row in rows:
            seeded, solution = problem.for_seed(row["seed"]), row["solution"]
            inputs, target, _ = seeded.test
            assert row["fitness"] == row["train_r2"] == seeded.score(solution)
            assert row["test_r2"] == pytest.approx(r2_score(target, Model(seeded.parse(solution)).predict(inputs)))


def test_a_solution_reads_back_where_the_data_numbers_its_columns_from_one():
    problem = generated(formula="sin(x2)", ranges={"x1": [0, 1], "x2": [0, 3]})
    solution = str(gomea.solve(problem, "gp-gomea", gomea.Limits(evaluations=5000)).program)
    assert problem.score(solution) == problem.score("sin(x1)") == 1


def test_generated_rows_follow_the_ranges_and_the_noise():
    problem = generated(rows=4000, noise=0.1)
    inputs, target, _ = problem.training
    assert (len(target), len(problem.test.target)) == (3000, 1000)
    assert [*inputs.min(0), *inputs.max(0)] == pytest.approx([1, -3, 2, 3], abs=0.02)
    assert problem.score("a*b") == pytest.approx(1 - 0.01 / 1.01, abs=0.001)
    assert generated(formula="x0 - x1", ranges=[[0, 1], [0, 1]]).score("sub(x0, x1)") == 1
    assert list(generated(test_fraction=0).measures(problem.parse("a"))) == ["train_r2"]


def test_a_program_that_is_undefined_or_too_large_has_no_score():
    problem = generated(max_nodes=5)
    assert [problem.score(text) for text in ("a*b + 0", "a*b + 0 + 0", "log(b)")] == [1, -np.inf, -np.inf]


@pytest.mark.parametrize(
    ("label", "rows", "truth"),
    [
        ("keijzer-6", (50, 120), lambda x: np.cumsum(1 / x)),
        ("korns-12", (10_000, 10_000), lambda *x: 2 - 2.1 * np.cos(9.8 * x[0]) * np.sin(1.3 * x[4])),
        ("nguyen-7", (20, 1000), lambda x: np.log1p(x) + np.log1p(x * x)),
        ("pagie-1", (676, 1000), lambda x, y: x**4 / (1 + x**4) + y**4 / (1 + y**4)),
        ("vladislavleva-4", (1024, 5000), lambda *x: 10 / (5 + sum((value - 3) ** 2 for value in x))),
    ],
)
def test_the_benchmarks_are_the_published_ones(label, rows, truth):
    entry = next(entry for entry in tomllib.loads(CONFIG.read_text())["problem"] if entry.pop("label") == label)
    problem = gomea.problem(entry.pop("name"), **entry)
    for part, count in zip((problem.training, problem.test), rows, strict=True):
        assert len(part.target) == count
        assert part.target == pytest.approx(truth(*part.inputs.T), abs=2e-7)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formula": None}, "either a file, or a formula"),
        ({"file": "data.csv"}, "either a file, or a formula"),
        ({"target": "y"}, "target goes with a file"),
        ({"ranges": None}, "ranges is missing"),
        ({"ranges": {"a": [2, 1]}}, "ranges cannot be"),
        ({"ranges": {"a": [1, 2, 0]}}, "ranges cannot be"),
        ({"ranges": {"a": [1, 2]}}, "unknown name in a formula 'b'"),
        ({"ranges": {"a": [1, 2, 0.5], "b": [1, 2]}}, "a step in every range"),
        ({"ranges": {"a": [1, 2, 0.5], "b": [1, 2, 1]}, "rows": 5}, "its own number of rows"),
        ({"ranges": {"a": [1, 2, 1e-290], "b": [1, 2, 1]}}, "too large"),
        ({"rows": 10**9}, "too large"),
        ({"formula": "sqrt(b)"}, "no finite value at a = "),
        ({"test_ranges": {"a": [1, 2]}}, "must name the inputs"),
        ({"test_rows": 5, "test_fraction": 0.5}, "cannot go with"),
        ({"test_fraction": 1}, "fewer than 2"),
    ],
)
def test_bad_keys_are_refused_with_their_cause(options, message):
    with pytest.raises(gomea.InputError, match=message):
        generated(**options)


def test_a_start_may_have_whole_powers_and_signs_that_are_no_operators():
    problem = gomea.problem("regression", formula="a^3 - a^2", ranges={"a": [1, 2]})
    assert str(problem.parse("-a^2 + a^3")) == "add(mul(-1.0, square(x0)), mul(square(x0), x0))"
    result = gomea.solve(problem, gomea.algorithm("gp-gomea", start=["-a^2 + a^3"]), gomea.Limits(evaluations=50))
    assert result.solved


def test_a_file_may_have_ignored_columns_and_a_stated_decimal_mark(tmp_path):
    (file := tmp_path / "data.csv").write_text("a;b;y\n1.250;<1;1\n980;2;2\n2.300;3;4\n")
    problem = gomea.problem("regression", file=file, ignore=["b"], decimal="comma", test_fraction=0)
    assert (problem.names, sorted(problem.training.inputs[:, 0])) == (("a",), [980, 1250, 2300])
