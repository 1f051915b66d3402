from dataclasses import replace

import naive
import pytest
from observing import observed, programs

import gomea
from gomea import Budget, InputError, Limits, Rng, StopReason
from gomea.algorithms.sgp.search import Sgp, SgpIms

PARITY = gomea.problem("even-parity", size=7, gates=["and", "nor", "not", "if"], constants=True)
ORDER = gomea.problem("order", size=500)


def start(problem, seed=1, **options):
    algorithm, budget = Sgp(**options), Budget(Limits())
    return algorithm.initialise(problem, algorithm.first_population(problem, budget.limits), budget, Rng(seed)), budget


def trees(population):
    return [naive.tree(str(program)) for program in programs(population)]


def subtrees(tree):
    return [tree, *(part for child in tree[1] for part in subtrees(child))]


def is_graft(child, parent, donations):
    """The child is the parent with one subtree replaced by a donated one."""
    if child in donations:
        return True
    if child[0] != parent[0]:
        return False
    changed = [pair for pair in zip(child[1], parent[1], strict=True) if pair[0] != pair[1]]
    return len(changed) == 1 and is_graft(*changed[0], donations)


def test_crossover_swaps_one_subtree_between_two_parents():
    population, _ = start(ORDER, population=20, height=3, max_height=12, settings="ondas")
    parents = trees(population)
    population.step()
    offspring = trees(population)
    assert sum(child not in parents for child in offspring) >= 15
    for twins in zip(offspring[::2], offspring[1::2], strict=True):
        assert any(
            sorted(naive.names(twins[0]) + naive.names(twins[1])) == sorted(naive.names(mother) + naive.names(father))
            and is_graft(twins[0], mother, subtrees(father))
            and is_graft(twins[1], father, subtrees(mother))
            for mother in parents
            for father in parents
        )


@pytest.mark.parametrize(("crossover", "mutation"), [(1, 0), (0, 1), (1, 1)])
def test_variation_reaches_the_height_limit_and_keeps_it(crossover, mutation):
    population, _ = start(PARITY, population=41, height=2, max_height=5, crossover=crossover, mutation=mutation)
    heights = set()
    for _ in range(15):
        population.step()
        heights |= set(map(naive.height, trees(population)))
    assert max(heights) == 5


@pytest.mark.parametrize(("mutation", "brings_new"), [(0, False), (0.5, True)])
def test_only_mutation_brings_new_symbols(mutation, brings_new):
    population, _ = start(ORDER, population=20, height=3, mutation=mutation)
    before = {name for tree in trees(population) for name in naive.names(tree)}
    population.step()
    assert bool({name for tree in trees(population) for name in naive.names(tree)} - before) == brings_new


@pytest.mark.parametrize(("initialisation", "heights"), [("ramped", {2, 3, 4, 5, 6}), ("half-and-half", {6})])
def test_half_of_the_first_trees_are_full(initialisation, heights):
    first = trees(start(ORDER, population=100, initialisation=initialisation)[0])
    assert {len(naive.names(tree)) for tree in first[::2]} == {2 ** (height + 1) - 1 for height in heights}
    assert all(1 <= naive.height(tree) <= 6 for tree in first)
    assert sum(len(naive.names(tree)) for tree in first[1::2]) < 50 * 20


@pytest.mark.parametrize("elitism", [True, False])
def test_the_best_tree_survives_only_by_elitism(elitism):
    population, _ = start(ORDER, population=6, tournament=1, mutation=1, elitism=elitism)
    best = []
    for _ in range(30):
        best.append(max(naive.fitness(ORDER, str(program)) for program in programs(population)))
        population.step()
    assert (best == sorted(best)) == elitism


def test_selection_follows_the_tournament_and_copies_are_not_scored():
    population, budget = start(ORDER, population=2000, tournament=3, crossover=0, mutation=0, elitism=False)
    ranked = sorted(naive.fitness(ORDER, str(program)) for program in programs(population))
    expected = sum(fitness * ((rank + 1) ** 3 - rank**3) for rank, fitness in enumerate(ranked)) / 2000**3
    population.step()
    assert population.mean_fitness == pytest.approx(expected, rel=0.07)
    assert budget.evaluations == 2000


@pytest.mark.parametrize("algorithm", [Sgp(population=101), Sgp(population=50, settings="ondas"), SgpIms()])
@pytest.mark.parametrize(
    "problem",
    [
        PARITY,
        gomea.problem("multiplexer", size=11),
        gomea.problem("trap", size=30, neg_join=True, junk=5),
        gomea.problem("ku", size=5),
    ],
)
def test_cached_outputs_change_nothing_but_the_time(problem, algorithm):
    cached, whole = (
        gomea.solve(problem, replace(algorithm, partial_evaluations=flag), Limits(evaluations=5000))
        for flag in (True, False)
    )
    assert str(cached.program) == str(whole.program)
    assert [point[::2] for point in cached.trace] == [point[::2] for point in whole.trace]


def test_dead_nodes_are_reused():
    population, budget = start(gomea.problem("ku", size=5), population=100)
    for _ in range(2000):
        population.step()
    assert budget.bytes_used < 2 * (2 * 100 * 31 * 64)  # twice what two generations of unshared full trees take


def test_the_settings_of_both_papers_yield_to_single_options():
    order = gomea.problem("order", size=20)
    assert Sgp().operators == (4, 0.9, 0.1, True, "ramped")
    assert Sgp(settings="ondas", mutation=0.05).operators == (2, 1, 0.05, False, "half-and-half")

    def heights(problem, **options):
        settings = Sgp(**options).settings_in_effect(problem, Limits())
        return settings["height"], settings["max_height"]

    assert heights(order) == (6, 12)
    assert heights(order, max_height=4) == (4, 4)
    assert heights(order, settings="ondas") == (6, 6)
    assert heights(order, settings="ondas", height=7) == (7, 7)
    assert heights(gomea.problem("ku", size=3), height=9) == (3, 3)
    seen = observed(gomea.problem("order", size=30), SgpIms(), Limits(evaluations=3000))
    firsts = [(len(first.fitness), first.programs[0].height) for first in seen if first.number == 0]
    assert firsts[:3] == [(2, 6), (4, 6), (8, 7)]
    assert max(program.height for each in seen if each.population < 2 for program in each.programs) <= 10
    assert start(gomea.problem("multiplexer", size=11), population="paper")[1].evaluations == 4096
    with pytest.raises(InputError, match="up to max_height"):
        Sgp(height=7, max_height=6)


def test_ondas_gp_stops_after_200_generations_or_on_convergence():
    assert gomea.solve(ORDER, Sgp(settings="ondas", population=2, height=1)).stop_reason is StopReason.CONVERGED
    result = gomea.solve(ORDER, Sgp(settings="ondas", population=10, height=2, mutation=1))
    assert (result.stop_reason, result.evaluations) == (StopReason.GENERATIONS, 10 * 201)


def test_a_population_that_can_mutate_never_gives_up():
    result = gomea.solve(ORDER, Sgp(population=2, max_height=1), Limits(evaluations=1000))
    assert result.stop_reason is StopReason.EVALUATIONS
