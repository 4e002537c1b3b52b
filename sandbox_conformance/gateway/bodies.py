"""The few things that the gateway must read in a request's body, which Go clients send as protobuf."""

import dataclasses

import orjson

from ..apiserver import protobuf
from ..kube import objects
from ..kube.resources import Target
from ..kube.transport import JSON, PROTOBUF, Obj, Request

_DELETE_OPTIONS = "meta.v1.DeleteOptions"


def decode(request: Request, message: str) -> object:
    """Decodes a JSON or protobuf body. `message` names the Go struct. Raises ValueError."""
    is_binary = request.content_type == PROTOBUF
    return protobuf.decode(request.body, message) if is_binary else orjson.loads(request.body)


def read(request: Request, message: str) -> Obj:
    """As `decode`, but a broken body reads as empty: to refuse it is the cluster's job."""
    try:
        body = decode(request, message)
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def is_dry_run(request: Request, target: Target) -> bool:
    if request.method == "DELETE" and request.body:  # the server then ignores the query
        return bool(read(request, _DELETE_OPTIONS).get("dryRun"))
    eviction = read(request, "policy.v1.Eviction") if target.subresource == "eviction" else {}
    return bool(request.query.get("dryRun") or objects.dig(eviction, "deleteOptions", "dryRun"))


def as_dry_run(request: Request) -> Request:
    if request.method == "DELETE" and request.body:
        body = orjson.dumps({**read(request, _DELETE_OPTIONS), "dryRun": ["All"]})
        return dataclasses.replace(request, body=body, content_type=JSON, accept=JSON)
    return dataclasses.replace(request, query={**request.query, "dryRun": "All"}, accept=JSON)
