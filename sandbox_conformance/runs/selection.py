"""Which scenarios the user asks for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..apis import ADAPTERS
from ..engine.scenario import Scenario
from ..errors import UsageError, unknown


@dataclass(frozen=True)
class Selection:
    features: Sequence[str] = ()
    only: Sequence[str] = ()

    @property
    def filters(self) -> bool:
        return bool(self.features or self.only)

    def takes(self, scenario: Scenario) -> bool:
        is_named = not self.only or any(map(scenario.is_named_by, self.only))
        return is_named and (not self.features or not set(self.features).isdisjoint(scenario.features))

    def check_ids(self, scenarios: Sequence[Scenario]) -> None:
        for name in self.only:
            if not any(scenario.is_named_by(name) for scenario in scenarios):
                raise UsageError(f"--only: {unknown('scenario', name, (each.id for each in scenarios))}")


def check_features(source: str, names: Iterable[str], apis: Iterable[str]) -> None:
    features = [name for api in apis for name in ADAPTERS[api].features]
    for name in names:
        if name not in features:
            raise UsageError(f"{source}: {unknown('feature', name, features)}")
