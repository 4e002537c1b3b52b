"""Which features an implementation is held to."""

from collections.abc import Collection, Iterable, Mapping

from ..apis import ADAPTERS, CORE, Feature
from ..engine.scenario import Scenario
from ..errors import UsageError


def claims_of(
    api: str,
    features: Mapping[str, Feature],
    asked: set[str],
    chosen: Iterable[Scenario],
    matched: Iterable[Scenario],
    by_default: Collection[str],
) -> set[str]:
    """The features of one API that the run holds the controller to.

    `chosen` are the scenarios that were named one by one, and `matched` those that a glob fits too. Both
    claim their features, but a glob does not choose between features that exclude each other.
    """
    claims = {CORE, *asked} & set(features)
    for name in claims:
        if clash := claims.intersection(features[name].excludes):
            raise UsageError(f"the features {name} and {clash.pop()} exclude each other; claim one")
    claims |= _features_in(chosen, api)
    loosely = _features_in(matched, api)
    claims |= loosely - excluded_by(features, claims | loosely)
    claims |= set(by_default) - excluded_by(features, claims)
    return claims | {implied for name in claims for implied in features[name].implies}


def claims_of_reference(api: str, left_out: Collection[str]) -> set[str]:
    """The features that the reference controller claims by default: the API's, and none of the user's own.

    Of features that exclude each other, it claims the one that needs no flag.
    """
    return {
        name
        for name, each in ADAPTERS[api].features.items()
        if not (each.excludes and each.reference_flags) and not each.is_opt_in and name not in left_out
    }


def excluded_by(features: Mapping[str, Feature], claims: set[str]) -> set[str]:
    return {other for name in claims for other in features[name].excludes}


def _features_in(scenarios: Iterable[Scenario], api: str) -> set[str]:
    return {name for scenario in scenarios if scenario.api == api for name in scenario.features}
