"""Writes the status of a sandbox or a claim."""

from typing import Any

from ..runtime.documents import difference, entries
from ..runtime.objects import Json, timestamp
from ..runtime.store import Store
from .objects import Phased


async def report(store: Store[Any], obj: Phased, fields: Json, *conditions: Json) -> None:
    """Sets these fields and conditions, if any differs. Others stay, and None removes a field.

    Of two conditions of one type, the later counts.
    """
    merged = {each["type"]: each for each in entries(obj.status, "conditions")}
    for each in {each["type"]: each for each in conditions}.values():
        old = merged.get(each["type"], {})
        since = old["lastTransitionTime"] if old.get("status") == each["status"] else timestamp()
        merged[each["type"]] = {**each, "lastTransitionTime": since}
    status = {**obj.status, **fields, "observedGeneration": obj.generation}
    if changes := difference(obj.status, status | ({"conditions": list(merged.values())} if merged else {})):
        await store.patch(obj, {"status": changes}, "status")
