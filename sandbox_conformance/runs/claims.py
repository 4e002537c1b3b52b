"""Which features an implementation is held to."""

from collections.abc import Iterable

from ..apis import CORE, Adapter
from ..engine.scenario import Scenario
from ..errors import UsageError


def claims_of(adapter: Adapter, asked: set[str], chosen: Iterable[Scenario], is_reference: bool) -> set[str]:
    """`chosen` are the scenarios that were named one by one, which claims their features."""
    claims = {CORE, *asked} & set(adapter.features)
    for name in claims:
        if clash := claims.intersection(adapter.features[name].excludes):
            raise UsageError(f"the features {name} and {clash.pop()} exclude each other; claim one")
    claims |= {name for scenario in chosen if scenario.api == adapter.name for name in scenario.features}
    if is_reference:
        # Of features that exclude each other, the one that needs no flag is the default.
        default = {
            name for name, each in adapter.features.items() if not (each.excludes and each.reference_flags)
        }
        claims |= default - excluded_by(adapter, claims)
    return claims | {implied for name in claims for implied in adapter.features[name].implies}


def excluded_by(adapter: Adapter, claims: set[str]) -> set[str]:
    return {other for name in claims for other in adapter.features[name].excludes}
