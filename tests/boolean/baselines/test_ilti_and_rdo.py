import random
from itertools import product

import naive
import pytest
from observing import programs

import gomea
from gomea import Budget, Limits, Program, Rng
from gomea.boolean.baselines.backpropagation import Backpropagation
from gomea.boolean.baselines.ilti import Ilti
from gomea.boolean.baselines.rdo import Rdo

GATES = ["and", "or", "nand", "nor", "not", "xor", "xnor", "if"]


def patterns(problem):
    return [bits[::-1] for bits in product((0, 1), repeat=problem.size)]


def outputs(problem, tree):
    return tuple(naive.value(tree, bits) for bits in patterns(problem))


def parse(program):
    return naive.tree(str(program))


def nodes(tree, path=()):
    """(path, subtree) in prefix order."""
    yield path, tree
    for index, child in enumerate(tree[1]):
        yield from nodes(child, (*path, index))


def replaced(tree, path, subtree):
    if not path:
        return subtree
    children = list(tree[1])
    children[path[0]] = replaced(children[path[0]], path[1:], subtree)
    return tree[0], children


def random_program(problem, rng, height):
    primitive = rng.choice([item for item in problem.primitives if bool(item.arity) == bool(height)])
    return Program.call(
        primitive, *(random_program(problem, rng, rng.randrange(height)) for _ in range(primitive.arity))
    )


def brute_force_desire(problem, tree, path):
    """Per case, the one value of the node that makes the tree right, or None."""
    low, high = (outputs(problem, replaced(tree, path, (constant, []))) for constant in "01")
    targets = map(naive.TARGETS[problem.name], patterns(problem))
    return [None if zero == one else one == target for zero, one, target in zip(low, high, targets, strict=True)]


def helpful_desire(problem, tree, path):
    desire = list(map(naive.TARGETS[problem.name], patterns(problem)))
    for index in path:
        for case, bits in enumerate(patterns(problem)):
            if desire[case] is not None:
                inputs = [naive.value(child, bits) for child in tree[1]]
                desire[case] = helpful_value(naive.GATES[tree[0]], inputs, index, desire[case])
        tree = tree[1][index]
    return desire


def helpful_value(gate, inputs, index, wanted):
    right = [value for value in (False, True) if gate(*inputs[:index], value, *inputs[index + 1 :]) == wanted]
    if right:
        return right[0] if len(right) == 1 else None
    votes = [row[index] for row in product((False, True), repeat=len(inputs)) if gate(*row) == wanted]
    return None if 2 * sum(votes) == len(votes) else 2 * sum(votes) > len(votes)


def errors(desire, output):
    return sum(wanted is not None and wanted != value for wanted, value in zip(desire, output, strict=True))


@pytest.mark.parametrize(("helpful", "oracle"), [(False, brute_force_desire), (True, helpful_desire)])
@pytest.mark.parametrize("seed", range(12))
def test_backpropagated_values_agree_with_brute_force(helpful, oracle, seed):
    problem = gomea.problem("comparator", size=[3, 5, 7][seed % 3], gates=GATES)
    backpropagation = Backpropagation(problem.evaluator(Budget(Limits())), helpful)
    program = random_program(problem, random.Random(seed), 5)
    for position, (path, _) in enumerate(nodes(parse(program))):
        care, wanted = (
            [bool(words[case // 64] >> case % 64 & 1) for case in range(2**problem.size)]
            for words in backpropagation.desired_output(program, position)
        )
        desire = [value if counts else None for counts, value in zip(care, wanted, strict=True)]
        assert desire == oracle(problem, parse(program), path)


@pytest.mark.parametrize(("inputs", "count"), [(2, 16), (6, 450)])
def test_the_library_of_ilti_has_distinct_outputs_of_low_trees(inputs, count):
    problem = gomea.problem("majority", size=inputs)
    library = list(map(parse, Ilti().initialise(problem, Budget(Limits()), Rng(1)).replacements))
    assert len({outputs(problem, tree) for tree in library}) == len(library) == count
    assert set(map(naive.height, library)) == {0, 1, 2}


def test_ilti_takes_the_best_replacement_and_the_smallest_of_those():
    problem = gomea.problem("even-parity", size=5)
    budget = Budget(Limits())
    search = Ilti(library=100).initialise(problem, budget, Rng(1))
    library = [(outputs(problem, tree), tree) for tree in map(parse, search.replacements)]

    def is_best_move(before, after, path):
        desire, old, new = helpful_desire(problem, before, path), dict(nodes(before))[path], dict(nodes(after))[path]
        best = min((errors(desire, output), len(naive.names(tree))) for output, tree in library)
        made = errors(desire, outputs(problem, new)), len(naive.names(new))
        return made == best and made[0] < errors(desire, outputs(problem, old))

    for _ in range(8):
        before = parse(search.program)
        search.step()
        after = parse(search.program)
        paths = [
            path for path, part in nodes(after) if path in dict(nodes(before)) and replaced(before, path, part) == after
        ]
        assert any(is_best_move(before, after, path) for path in paths)
    assert 0 < budget.comparisons <= 100 * (budget.evaluations - 1)


def test_ilti_worsens_its_way_out_of_a_local_optimum_without_cycling():
    unsolvable = gomea.problem("majority", size=4, gates=["xor"])
    search = Ilti().initialise(unsolvable, Budget(Limits()), Rng(1))
    trees = []
    for _ in range(60):
        search.step()
        trees.append(str(search.program))
    fitness = [naive.fitness(unsolvable, tree) for tree in trees]
    assert fitness != sorted(fitness)
    assert len(set(trees)) > 15


def rdo_population(problem, budget, seed, **options):
    rdo = Rdo(**options)
    return rdo.initialise(problem, rdo.first_population(problem, budget.limits), budget, Rng(seed))


@pytest.mark.parametrize("inputs", [4, 9])
def test_rdo_inserts_the_nearest_subtree_of_the_population_that_fits(inputs):
    problem = gomea.problem("majority", size=inputs)
    budget = Budget(Limits())
    population = rdo_population(problem, budget, 2, population=10, tournament=2, height=3, max_height=3)
    parents = list(map(parse, programs(population)))
    library = {}
    for part in sorted((part for tree in parents for _, part in nodes(tree)), key=lambda part: len(naive.names(part))):
        library.setdefault(outputs(problem, part), part)

    def is_nearest(parent, path, part):
        desire = brute_force_desire(problem, parent, path)
        fitting = [output for output, tree in library.items() if len(path) + naive.height(tree) <= 3]
        output = outputs(problem, part)
        return output in library and errors(desire, output) == min(errors(desire, other) for other in fitting)

    population.step()
    for child in map(parse, programs(population)):
        assert naive.height(child) <= 3
        assert any(
            path in dict(nodes(parent)) and replaced(parent, path, part) == child and is_nearest(parent, path, part)
            for parent in parents
            for path, part in nodes(child)
        )
    assert budget.evaluations == 20
    assert 0 < budget.comparisons <= 2 * 10 * len(library)


def test_rdo_reaches_the_height_limit_and_keeps_it():
    problem = gomea.problem("even-parity", size=6)
    population = rdo_population(problem, Budget(Limits()), 1, population=50, height=3, max_height=6)
    heights = set()
    for _ in range(15):
        population.step()
        heights |= {naive.height(parse(program)) for program in programs(population)}
    assert max(heights) == 6
