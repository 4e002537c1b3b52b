"""The pytest markers that scenarios carry."""

import re
from collections.abc import Generator, Mapping

import pytest

from ..apis import ADAPTERS
from ..engine.scenario import Scenario
from ..engine.tags import MARKER, marker_of

_SCENARIO = pytest.StashKey[Scenario]()
_NAME_IN_EXPRESSION = re.compile(r"""'[^']*'|"[^"]*"|[^\s()]+""")


def register_markers(config: pytest.Config, api: str) -> None:
    meanings = {
        MARKER: "a scenario of sandbox-conformance",
        "slow": "a long or heavy scenario",
        api: "a scenario of this API",
        **{name: feature.summary for name, feature in ADAPTERS[api].features.items()},
    }
    _register(config, meanings)


def mark(item: pytest.Item, scenario: Scenario) -> None:
    names = _names(scenario)
    register_markers(item.config, scenario.api)
    _register(item.config, dict.fromkeys(names, "a tag or a feature of your own scenarios"))
    for name in (MARKER, scenario.api, *names):
        item.add_marker(name)
    item.stash[_SCENARIO] = scenario


def _names(scenario: Scenario) -> list[str]:
    return [*scenario.features, *["slow"] * scenario.slow, *map(marker_of, scenario.tags)]


def _register(config: pytest.Config, meanings: Mapping[str, str]) -> None:
    known = {re.split("[:(]", line)[0].strip() for line in config.getini("markers")}
    for name in (name for name in meanings if name not in known):
        config.addinivalue_line("markers", f"{name}: {meanings[name]}")


class TagSelection:
    """Lets -m name a tag as it is written, and keeps other plugins from taking one for their own marker."""

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        ours = [item for item in items if _SCENARIO in item.stash]
        tags = {tag for item in ours for tag in item.stash[_SCENARIO].tags if tag != marker_of(tag)}
        # pytest-bdd gives the user's other features their tags as they are.
        others = {each.name for item in items for each in item.iter_markers()}

        def as_markers(word: re.Match[str]) -> str:
            if word[0] not in tags:
                return word[0]
            return f"({word[0]} or {marker_of(word[0])})" if word[0] in others else marker_of(word[0])

        typed = config.option.markexpr
        config.option.markexpr = _NAME_IN_EXPRESSION.sub(as_markers, typed)
        try:
            yield
        finally:
            config.option.markexpr = typed
        # Such as pytest-timeout's `timeout`, which stops pytest if it has no argument.
        heads = (line.partition(":")[0] for line in config.getini("markers"))
        take_arguments = {head.partition("(")[0].strip() for head in heads if "(" in head}
        for item in ours:
            misleading = take_arguments.intersection(_names(item.stash[_SCENARIO]))
            item.own_markers[:] = [
                each for each in item.own_markers if each.args or each.kwargs or each.name not in misleading
            ]
