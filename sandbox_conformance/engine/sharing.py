"""Which files specify an API, and how a file that all APIs share is written out for one of them."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path

from ..apis import ADAPTERS, CORE, DEFAULT_APIS, Adapter
from ..bundled import SHARED
from .scenario import Scenario


def apis_in_view(named: str | None) -> list[str]:
    """The APIs whose specification a run reads, given the API that the user names, if any.

    Any default API brings them all, since one config may list known failures of several.
    """
    return list(DEFAULT_APIS) if named is None or named in DEFAULT_APIS else [named]


def apis_without_clashes() -> list[str]:
    """The default APIs for a cluster that people use too.

    One that shares a plural with an earlier one is left out, since kubectl would take either for it.
    """
    taken: set[str] = set()
    apis = []
    for api in DEFAULT_APIS:
        plurals = {kind.plural for kind in ADAPTERS[api].required}
        if taken.isdisjoint(plurals):
            taken |= plurals
            apis.append(api)
    return apis


def specification_of(apis: Iterable[str]) -> list[Path]:
    own = (ADAPTERS[api].scenarios for api in apis)
    return [SHARED, *(folder.resolve() for folder in own if folder)]


def is_shared(file: Path) -> bool:
    return file.parent == SHARED


def in_words_of(adapter: Adapter, text: str) -> str:
    """Fills a shared feature file in with the API's nouns and tag. Line numbers do not change."""
    for role, words in adapter.roles.words.items():
        text = text.replace(f"<{role}>", words)
    return text.replace("@api:*", f"@api:{adapter.name}")


def as_scenario_of(adapter: Adapter, shared: Scenario) -> Scenario:
    """Returns a shared scenario with the API's own id, and as core if the API promises it."""
    return dataclasses.replace(
        shared,
        id=adapter.shared_ids.get(shared.id, adapter.id_prefix + shared.id),
        features=(CORE,) if shared.id in adapter.promised else shared.features,
        is_shared=True,
    )
