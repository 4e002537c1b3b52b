"""Turns each request into a call on the registry, and its result into a reply."""

import json
from collections.abc import Sequence

import orjson

from ..kube.objects import uid
from ..kube.resources import Target, verb_of
from ..kube.transport import ApiError, Obj, Request, Response
from . import discovery, listing, refusals, routing, subresources, views
from .calls import ResourceCall
from .collector import GarbageCollector
from .kinds.base import Kind
from .kinds.catalog import KindCatalog
from .kinds.custom import CustomKind
from .refusals import Unsupported
from .registry import PERMANENT_NAMESPACES, Registry
from .store import ObjectStore, Record, StoreEvent
from .watching import WatchServer

_SUCCESS = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success"}
_MAX_WARNINGS = 10


class ApiServer:
    """The fake API server, as a Transport.

    Each request is served whole, garbage collection included, before the next begins.
    """

    def __init__(self, crds: Sequence[Obj] = ()) -> None:
        """Installs the CRDs, and raises ApiError if one is refused.

        Their schemas are shared, not copied: leave them unchanged.
        """
        self._store = ObjectStore()
        self._catalog = KindCatalog(self._store)
        self._registry = Registry(self._store, self._catalog)
        self._collector = GarbageCollector(self._store, self._catalog, self._registry)
        self._watches = WatchServer(self._store)
        self._store.collections[self._catalog.definitions.collection].observers.append(self._end_watches)
        for name in PERMANENT_NAMESPACES:
            self._install(self._catalog.namespaces, {"metadata": {"name": name}})
        for crd in crds:
            self._install(self._catalog.definitions, crd)

    async def send(self, request: Request) -> Response:
        return self.answer(request)

    def answer(self, request: Request) -> Response:
        try:
            return self._serve(request)
        except ApiError as error:
            return error.response()
        except (RecursionError, orjson.JSONEncodeError):
            # A JSON patch can build what no body may hold.
            return refusals.bad_request("the object is nested too deeply").response()
        finally:
            self._collector.run()

    def compact(self) -> None:
        """Forgets all past versions: a watch or a paged list that starts from one gets 410."""
        self._store.compact()

    def close(self) -> None:
        """Ends all watches."""
        self._watches.close()

    def _install(self, kind: Kind, value: Obj) -> None:
        try:
            self._registry.create(kind, "", kind.decode(value, None, []))
        except (ValueError, orjson.JSONEncodeError) as error:
            raise refusals.bad_request(f"not a {kind.resource.kind}: {error}") from None

    def _end_watches(self, definition: StoreEvent) -> None:
        if definition.new is None:
            self._watches.end(definition.key.name)

    def _serve(self, request: Request) -> Response:
        target = Target.parse(request.path)
        if target is None:
            return self._describe(request)
        call = ResourceCall(request, target, routing.resolve(self._catalog, target))
        view = views.negotiate(call.kind, request.accept, call.text("includeObject"))
        everywhere = call.kind.resource.namespaced and not target.namespace
        match verb_of(request, target), target.subresource:
            case "list", "":
                return Response(200, view.many(*listing.select(self._store, call)))
            case "watch", "":
                return Response(200, stream=self._watches.start(call, view))
            case "get", "" | "status":
                listing.require_reached(self._store, listing.requested_version(call))
                return Response(200, view.one(self._current(call)))
            case "create", "" if not target.name and not everywhere:
                return _written(
                    call, 201, view.one(self._create(call, call.decode(call.body(call.kind.message))))
                )
            case "update", "" | "status" if target.name:
                status, record = self._update(call)
                return _written(call, status, view.one(record))
            case "patch", "" | "status" if target.name:
                return _written(call, 200, view.one(self._patch(call)))
            case "delete", "":
                return self._delete(call, view)
            case "deletecollection", "" if not everywhere and call.kind is not self._catalog.namespaces:
                options, _ = call.deletion()
                records, meta = listing.select(self._store, call)
                for record in records:
                    self._registry.delete(call.kind, record, options)
                return Response(200, view.many(records, meta))
            case "create", "binding" | "eviction":
                (subresources.bind if target.subresource == "binding" else subresources.evict)(
                    self._registry, call
                )
                return Response(201, orjson.dumps({**_SUCCESS, "code": 201}))
            case "get" | "update" | "patch", "scale" if isinstance(call.kind, CustomKind):
                return Response(200, orjson.dumps(subresources.scale(self._registry, call, call.kind)))
        raise refusals.method_not_allowed()

    def _describe(self, request: Request) -> Response:
        path = request.path.strip("/")
        if path in ("healthz", "livez", "readyz"):
            return Response(200, b"ok", "text/plain")
        if path in ("openapi/v2", "metrics"):
            raise Unsupported(f"/{path}", 404, "NotFound")
        document = discovery.document(self._catalog, path)
        if document is None:
            raise refusals.no_such_path()
        if request.method != "GET":
            raise refusals.method_not_allowed()
        return Response(200, orjson.dumps(document))

    def _current(self, call: ResourceCall) -> Record:
        return self._registry.get(call.kind, call.target.namespace, call.target.name)

    def _create(self, call: ResourceCall, obj: Obj) -> Record:
        return self._registry.create(call.kind, call.target.namespace, obj, dry_run=call.dry_run)

    def _update(self, call: ResourceCall) -> tuple[int, Record]:
        kind, target = call.kind, call.target
        obj = call.decode(call.body(kind.message))
        _check_name(call, obj)
        self._require_namespace(call)
        current = self._store.get(kind.key(target.namespace, target.name))
        if current is None and not kind.creates_on_update:
            raise refusals.not_found(kind.resource, target.name)
        wanted, actual = obj["metadata"].get("uid"), uid(current.obj) if current else ""
        if wanted not in (None, actual):
            why = f"Precondition failed: UID in precondition: {wanted}, UID in object meta: {actual}"
            raise refusals.conflict(kind.resource, target.name, why)
        if current is None and kind.creates_on_update and not target.subresource:
            obj["metadata"].pop("resourceVersion", None)
            return 201, self._create(call, obj)
        return 200, self._replace(call, self._current(call), obj)

    def _patch(self, call: ResourceCall) -> Record:
        call.check_patch_type(call.kind.message)
        current = self._current(call)
        old = call.kind.convert(current.obj)
        obj = call.decode(call.patched(old, call.kind.message), old)
        _check_name(call, obj)
        return self._replace(call, current, obj)

    def _replace(self, call: ResourceCall, current: Record, obj: Obj) -> Record:
        status = call.target.subresource == "status"
        return self._registry.update(call.kind, current, obj, status=status, dry_run=call.dry_run)

    def _require_namespace(self, call: ResourceCall) -> None:
        if call.target.namespace:
            self._registry.get(self._catalog.namespaces, "", call.target.namespace)

    def _delete(self, call: ResourceCall, view: views.View) -> Response:
        options, raw = call.deletion()
        record, gone = self._registry.delete(call.kind, self._current(call), options)
        if gone and not call.kind.delete_returns_object:
            details = {**refusals.details(call.kind.resource, call.target.name), "uid": uid(record.obj)}
            return Response(200, orjson.dumps({**_SUCCESS, "details": details}))
        return Response(202 if not gone and raw.get("orphanDependents") is False else 200, view.one(record))


def _check_name(call: ResourceCall, obj: Obj) -> None:
    name, expected = obj["metadata"].get("name", ""), call.target.name
    if name != expected:
        raise refusals.bad_request(
            f"the name of the object ({name}) does not match the name on the URL ({expected})"
        )


def _written(call: ResourceCall, status: int, body: bytes) -> Response:
    if not call.warnings:
        return Response(status, body)
    header = ", ".join(f"299 - {json.dumps(warning[:256])}" for warning in call.warnings[:_MAX_WARNINGS])
    return Response(status, body, headers={"Warning": header})
