"""Finds adapters by their entry points. One is imported only when its API is asked for."""

import functools
import re
from collections.abc import Iterator, Mapping
from importlib.metadata import EntryPoint, entry_points

from ..bundled import SHARED
from ..errors import UsageError, unknown
from ..schemas import load_schema
from .adapter import BEHAVIOURS, SHARED_FEATURES, Adapter

GROUP = "sandbox_conformance.apis"
DEFAULT_APIS = ("opensandbox", "agent-sandbox", "kruise-agents")
"""The APIs that a run judges by default. Installing a further adapter must not change a verdict."""

_NEEDED = ("name", "nouns", "roles", "required", "fixtures")


class Adapters(Mapping[str, Adapter]):
    """The adapters by API name, each loaded on first use. Raises UsageError for one that cannot be used."""

    def __init__(self) -> None:
        self.loaded: dict[str, Adapter] = {}

    def __getitem__(self, name: str) -> Adapter:
        if name not in self.loaded:
            self.loaded[name] = _load(name, self._entries[name])
        return self.loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def check_name(self, name: str, source: object) -> None:
        if name not in self:
            raise UsageError(f"{source}: {unknown('API', name, self)}")

    @functools.cached_property
    def _entries(self) -> dict[str, list[EntryPoint]]:
        found: dict[str, list[EntryPoint]] = {name: [] for name in DEFAULT_APIS}
        for entry in sorted(entry_points(group=GROUP), key=lambda each: each.name):
            is_ours = entry.value.startswith(f"{__package__}.")
            if is_ours or entry.name not in DEFAULT_APIS:
                found.setdefault(entry.name, []).append(entry)
        return found


def _load(name: str, entries: list[EntryPoint]) -> Adapter:
    if not entries:
        raise UsageError(f"the adapter for {name} is not registered; install sandbox-conformance again")
    source = f"the adapter for {name} ({' and '.join(entry.value for entry in entries)})"
    if len(entries) > 1:
        raise UsageError(f"{source}: several packages give that name; uninstall all but one")
    try:
        adapter: Adapter = entries[0].load()
        flaw = next(_flaws(name, adapter), None)
    except UsageError as error:
        flaw = str(error)
    except (Exception, SystemExit) as error:
        raise UsageError(f"{source}: {type(error).__name__}: {error}") from None
    if flaw:
        raise UsageError(f"{source}: {flaw}")
    return adapter


def _flaws(name: str, adapter: object) -> Iterator[str]:
    """Yields what is wrong with an adapter. Take only the first: later checks rely on the earlier ones."""
    if not isinstance(adapter, Adapter):
        yield "the entry point must name an instance of a subclass of Adapter"
        return
    yield from (f"it does not set `{each}`" for each in _NEEDED if not hasattr(adapter, each))
    if adapter.name != name:
        yield f"its name is {adapter.name!r}, and must be that of its entry point"
    if not re.fullmatch("[a-z][a-z0-9-]*", name):
        yield "an API's name has lower-case letters, digits and dashes"
    roles, nouns = adapter.roles, adapter.nouns
    for noun in ("pool", roles.holder, roles.reporter_noun, *{roles.spare} - {"pod"}):
        if noun not in nouns:
            yield f"`nouns` lacks {noun!r}"
    if roles.reporter_adjective and roles.reporter_adjective not in adapter.adjectives:
        yield f"`adjectives` lacks {roles.reporter_adjective!r}"
    if roles.grant not in adapter.writes:
        yield f"`roles`: {unknown('kind of write', roles.grant, adapter.writes)}"
    for feature in SHARED_FEATURES.keys() - adapter.features.keys():
        yield f"`features` lacks {feature!r}; begin it with **SHARED_FEATURES"
    if not adapter.goals:
        yield "it has no goal, so every state would be the desired one"
    for key in adapter.config_keys.keys() & load_schema("config")["properties"].keys():
        yield f"the config key {key!r} is the suite's own"
    for path in filter(None, (adapter.scenarios, adapter.fixtures / "crds")):
        if not path.exists():
            yield f"{path} does not exist"
    shared = re.findall(r"@id:(\S+)", "".join(file.read_text() for file in SHARED.glob("*.feature")))
    for scenario in {*adapter.shared_ids, *adapter.promised, *adapter.differs_in}.difference(shared):
        yield unknown("shared scenario", scenario, shared)
    for feature in adapter.behaviours_in_core.keys() - BEHAVIOURS.keys():
        yield f"`behaviours_in_core`: {unknown('behaviour', feature, BEHAVIOURS)}"
    for kind in adapter.kinds.values():
        adapter.manifest(kind)


ADAPTERS = Adapters()
