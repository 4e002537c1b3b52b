"""Each pool's ready members by node and age, so that a claim need not read the whole pool."""

import bisect
from collections.abc import Iterable

from ..runtime.cache import Cache
from .objects import Sandbox, WarmPool


class ReadyMembers:
    def __init__(self, sandboxes: Cache[Sandbox]) -> None:
        self._pools: dict[tuple[str, str], dict[str, list[Sandbox]]] = {}
        sandboxes.subscribe(self._update)

    def by_node(self, pool: WarmPool) -> Iterable[list[Sandbox]]:
        """A list for each node, oldest first."""
        return self._pools.get((pool.namespace, pool.uid), {}).values()

    def count(self, pool: WarmPool) -> int:
        return sum(map(len, self.by_node(pool)))

    def _update(self, old: Sandbox | None, new: Sandbox | None) -> None:
        if old and (pool := _pool_of(old)):
            line = self._pools[pool][old.node]
            del line[bisect.bisect_left(line, _age(old), key=_age)]
            if not line:
                del self._pools[pool][old.node]
            if not self._pools[pool]:
                del self._pools[pool]
        if new and (pool := _pool_of(new)):
            bisect.insort(self._pools.setdefault(pool, {}).setdefault(new.node, []), new, key=_age)


def _pool_of(sandbox: Sandbox) -> tuple[str, str] | None:
    return (sandbox.namespace, sandbox.pool_owner["uid"]) if sandbox.pool_owner and sandbox.ready else None


def _age(sandbox: Sandbox) -> tuple[str, str]:
    return sandbox.created, sandbox.name
