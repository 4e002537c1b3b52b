"""Which scenarios the user asks for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..apis import ADAPTERS
from ..engine.scenario import Scenario
from ..errors import UsageError, unknown


@dataclass(frozen=True)
class Selection:
    features: Sequence[str] = ()
    only: Sequence[str] = ()
    """The scenario ids or globs of --only."""

    @property
    def filters(self) -> bool:
        return bool(self.features or self.only)

    def takes(self, scenario: Scenario) -> bool:
        is_named = not self.only or any(_fits(scenario, name) for name in self.only)
        return is_named and (not self.features or not set(self.features).isdisjoint(scenario.features))

    def names(self, scenario: Scenario) -> bool:
        """Whether --only names the scenario by its id, and not by a glob."""
        return any(map(scenario.is_named_by, self.only))

    def aims_at(self, feature: str, scenarios: Sequence[Scenario]) -> bool:
        """Whether some glob of --only fits none but this feature's scenarios."""
        return any(all(feature in s.features for s in scenarios if _fits(s, glob)) for glob in self.only)

    def check_ids(self, scenarios: Sequence[Scenario]) -> None:
        for name in self.only:
            if any(_fits(scenario, name) for scenario in scenarios):
                continue
            if not set(name).isdisjoint("*?["):
                raise UsageError(f"--only: no scenario's id fits {name!r}; `list` shows the ids")
            raise UsageError(f"--only: {unknown('scenario', name, (each.id for each in scenarios))}")


def _fits(scenario: Scenario, glob: str) -> bool:
    return fnmatchcase(scenario.id, glob) or fnmatchcase(scenario.id.partition(".")[0], glob)


def mentions(scenario: Scenario, words: Iterable[str]) -> bool:
    """Whether every word is somewhere in the scenario's title, Rule or steps, in any letter case."""
    texts = [scenario.title, scenario.promise]
    for step in scenario.steps:
        texts += [str(step), *(cell for row in step.table for cell in row), step.doc_string or ""]
    text = "\n".join(texts).casefold()
    return all(word.casefold() in text for word in words)


def check_features(source: str, names: Iterable[str], apis: Iterable[str], own: Iterable[str]) -> None:
    features = [*(name for api in apis for name in ADAPTERS[api].features), *own]
    for name in names:
        if name not in features:
            raise UsageError(f"{source}: {unknown('feature', name, features)}")
