"""Notes which objects the checks ask for by name, since one that never existed makes a pass worthless."""

import contextlib
from collections.abc import Iterable, Iterator

from ..apis import Adapter
from ..history import Key
from ..kube.resources import Resource
from .naming import Naming
from .references import Ref
from .rig import Rig


class Lookups:
    def __init__(self, rig: Rig, adapter: Adapter, naming: Naming) -> None:
        self._rig = rig
        self._adapter = adapter
        self._naming = naming
        self._asked: dict[tuple[Resource, Key], Ref] = {}

    def note(self, refs: Iterable[Ref]) -> None:
        self._asked |= {(ref.resource, self._naming.key(ref)): ref for ref in refs}

    @contextlib.contextmanager
    def noting_misses(self) -> Iterator[None]:
        """Notes the objects of the API's own kinds that the block looks up and does not find.

        Built-in kinds are left out, since the name may be one that the controller must not use.
        """
        missed = self._rig.state.missed
        missed.clear()
        yield
        for kind, key in sorted(missed, key=str):
            if not kind.built_in:
                self._asked.setdefault((kind, key), Ref(self._adapter.noun(kind), kind, key[1]))

    def unmade(self) -> list[Ref]:
        """The objects that checks asked for and that never existed.

        An object of a built-in kind may be named after one of the API's and rightly never come, so for it a
        namesake of any kind counts.
        """
        state = self._rig.state
        return [
            ref
            for (kind, key), ref in self._asked.items()
            if not state.has_seen(key, None if kind.built_in else kind)
        ]
