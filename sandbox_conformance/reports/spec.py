"""The specification as one page: promises, scenarios, mutants, invariants and steps."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .. import __version__
from ..apis import ADAPTERS, Adapter, Feature
from ..apis.reference import ListedMutant
from ..engine.catalog import Catalog, source_of
from ..engine.links import WEB_ADDRESS
from ..engine.parameter_help import parameter_help
from ..engine.scenario import Scenario, Step
from ..engine.vocabulary import Definition, Vocabulary
from . import pages


@dataclass(frozen=True)
class Topic:
    """The part of the page for one feature file."""

    title: str
    paragraphs: list[str]
    promises: list[tuple[str, list[Scenario]]]


@dataclass(frozen=True)
class Chapter:
    adapter: Adapter
    features: dict[str, Feature]
    scenarios: list[Scenario]
    topics: list[Topic]
    catches: dict[str, list[ListedMutant]]
    """The mutants that each scenario should catch, by scenario id."""
    steps: list[Definition]
    parameters: dict[str, list[str]]
    vocabulary: Vocabulary

    def step_anchor(self, step: Step) -> str:
        """The id of that step's row in the step reference."""
        return f"{self.adapter.name}-step-{self.steps.index(self.vocabulary.definition_of(step))}"

    def in_core(self, feature: str) -> str | None:
        """The id of the scenario on this page that stands for a behaviour which is no feature here."""
        named = self.adapter.behaviours_in_core.get(feature)
        return named if any(scenario.id == named for scenario in self.scenarios) else None

    def count(self, feature: str) -> int:
        return sum(feature in scenario.features for scenario in self.scenarios)


def render(catalog: Catalog, apis: Iterable[str], mutants: Sequence[ListedMutant]) -> str:
    chapters = [_chapter(api, catalog, mutants) for api in apis]
    chapters = [each for each in chapters if each.scenarios]
    return pages.render("spec.html", chapters=chapters, version=__version__, source_of=source_of)


def _chapter(api: str, catalog: Catalog, mutants: Sequence[ListedMutant]) -> Chapter:
    scenarios = [scenario for scenario in catalog.scenarios if scenario.api == api]
    own = [mutant for mutant in mutants if mutant.api == api]
    vocabulary = Vocabulary(api, catalog.step_files)
    return Chapter(
        adapter=ADAPTERS[api],
        features=catalog.features_of(api),
        scenarios=scenarios,
        topics=[_topic(list(group)) for _, group in itertools.groupby(scenarios, lambda each: each.path)],
        catches={s.id: [m for m in own if any(map(s.is_named_by, m.caught_by))] for s in scenarios},
        steps=sorted(vocabulary.definitions, key=lambda each: ("given", "when", "then").index(each.kind)),
        parameters=parameter_help(api),
        vocabulary=vocabulary,
    )


def _topic(scenarios: list[Scenario]) -> Topic:
    prose = scenarios[0].prose
    words = "\n".join(line for line in prose.split("\n") if not WEB_ADDRESS.fullmatch(line))
    by_promise = itertools.groupby(scenarios, lambda each: each.promise)
    return Topic(
        title=scenarios[0].topic,
        paragraphs=[paragraph for paragraph in words.split("\n\n") if paragraph.strip()],
        promises=[(promise, list(group)) for promise, group in by_promise],
    )
