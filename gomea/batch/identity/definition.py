"""The hash that a run is known by, beside its seed."""

from collections.abc import Mapping

from gomea.batch.identity.fingerprint import fingerprint


def definition_of(problem: str, algorithm: str, conditions: str, revisions: Mapping[str, int]) -> str:
    """From the hashes of its parts. Revisions of 1 are left out, so that adding a new one changes no definition."""
    return fingerprint(problem, algorithm, conditions, sorted(item for item in revisions.items() if item[1] != 1))


def probe_definition(definition: str, population: int | None) -> str:
    """The definition of a bisection's runs with one population size. Without a bisection, the population is None."""
    return definition if population is None else fingerprint(definition, population)
