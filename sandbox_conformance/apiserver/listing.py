"""Lists, and their paging. All pages of one list show the same version."""

import base64

import orjson

from ..kube.transport import ApiError, Obj
from . import refusals
from .calls import ResourceCall
from .store import ObjectStore, Record, position


def select(store: ObjectStore, call: ResourceCall) -> tuple[list[Record], Obj]:
    """The records of one page of a list request, and the list's metadata."""
    version, after = _start(store, call)
    matches = call.selector()
    snapshot = store.collections[call.kind.collection].snapshot(call.target.namespace, version)
    records = [r for r in snapshot if position(r.key) > after and matches(call.kind.convert(r.obj))]
    meta: Obj = {"resourceVersion": str(version)}
    limit = call.number("limit") or 0
    if 0 < limit < len(records):
        token = orjson.dumps([version, position(records[limit - 1].key)])
        meta["continue"] = base64.urlsafe_b64encode(token).decode()
        if not call.text("labelSelector") and not call.text("fieldSelector"):
            meta["remainingItemCount"] = len(records) - limit
        del records[limit:]
    return records, meta


def requested_version(call: ResourceCall) -> int:
    """The request's resourceVersion, or zero if any version will do."""
    text = call.text("resourceVersion") or "0"
    if not (text.isascii() and text.isdecimal() and len(text) < 20):
        raise refusals.bad_request(f"invalid resource version: {text[:80]!r}")
    return int(text)


def require_reached(store: ObjectStore, version: int) -> None:
    if version > store.version:
        cause = {"reason": "ResourceVersionTooLarge", "message": "Too large resource version"}
        message = f"Timeout: Too large resource version: {version}, current: {store.version}"
        raise ApiError(504, "Timeout", message, {"causes": [cause], "retryAfterSeconds": 1})


def forbidden_option(parameter: str, why: str) -> ApiError:
    return refusals.invalid_option("ListOptions", refusals.forbidden_value(parameter, why))


def _start(store: ObjectStore, call: ResourceCall) -> tuple[int, str]:
    """The version to show, and the position after which the page begins."""
    version, match, token = requested_version(call), call.text("resourceVersionMatch"), call.text("continue")
    if call.flag("sendInitialEvents") is not None:
        raise forbidden_option("sendInitialEvents", "sendInitialEvents is forbidden for list")
    if match and (token or not call.text("resourceVersion") or (match == "Exact" and not version)):
        raise forbidden_option("resourceVersionMatch", "it needs a resourceVersion and no continue token")
    if match not in ("", "Exact", "NotOlderThan"):
        cause = refusals.not_one_of("resourceVersionMatch", match, ("Exact", "NotOlderThan", ""))
        raise refusals.invalid_option("ListOptions", cause)
    if token:
        if version:
            raise refusals.bad_request("specifying resource version is not allowed when using continue")
        return _read_token(token)
    require_reached(store, version)
    exact = match == "Exact" or (not match and version and call.number("limit"))
    return (version if exact else store.version), ""


def _read_token(token: str) -> tuple[int, str]:
    try:
        match orjson.loads(base64.urlsafe_b64decode(token)):
            case [int(version), str(after)]:
                return version, after
    except ValueError:
        pass
    raise refusals.bad_request("invalid continue token")
