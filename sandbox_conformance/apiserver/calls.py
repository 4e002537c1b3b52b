"""A request for a resource, with its query options and its body read and checked."""

import re
from dataclasses import dataclass, field
from typing import Any

import orjson

from ..kube.resources import CRDS, Target
from ..kube.transport import JSON, JSON_PATCH, MERGE_PATCH, PROTOBUF, STRATEGIC_PATCH, ApiError, Obj, Request
from . import fields, patches, protobuf, refusals, selectors, strategic
from .kinds.base import Kind
from .refusals import Unsupported, bad_request
from .registry import Deletion

_MAX_BODY_BYTES = 3 * 2**20
_INTEGER = re.compile(r"-?[0-9]{1,19}")
_POLICIES = ("Foreground", "Background", "Orphan")
_KNOWN_PARAMETERS = frozenset(
    {
        *("labelSelector", "fieldSelector", "limit", "continue", "resourceVersion", "resourceVersionMatch"),
        *("watch", "allowWatchBookmarks", "sendInitialEvents", "timeoutSeconds", "includeObject"),
        *("dryRun", "fieldValidation", "gracePeriodSeconds", "propagationPolicy", "orphanDependents"),
        *("fieldManager", "pretty", "timeout"),  # These change nothing here.
    }
)


@dataclass(slots=True)
class ResourceCall:
    request: Request
    target: Target
    kind: Kind
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.request.content_type.startswith("application/apply-patch"):
            raise Unsupported("server-side apply", 415, "UnsupportedMediaType")
        for parameter in self.request.query:
            if parameter not in _KNOWN_PARAMETERS:
                raise Unsupported(f"the query parameter {parameter}")
        if len(self.request.body) > _MAX_BODY_BYTES:
            raise ApiError(
                413, "RequestEntityTooLarge", f"Request entity too large: limit is {_MAX_BODY_BYTES}"
            )

    def text(self, parameter: str) -> str:
        return self.request.query.get(parameter, "")

    def flag(self, parameter: str) -> bool | None:
        value = self.request.query.get(parameter)
        return None if value is None else value.lower() not in ("0", "false")

    def number(self, parameter: str) -> int | None:
        if not (value := self.text(parameter)):
            return None
        if not _INTEGER.fullmatch(value):
            raise bad_request(f"{parameter} must be an integer, not {value[:80]!r}")
        return int(value)

    @property
    def dry_run(self) -> bool:
        return _is_dry(self.text("dryRun").split(), self._options_name)

    def selector(self) -> selectors.Predicate:
        selectable = {key: key for key in ("metadata.name", "metadata.namespace")} | dict(
            self.kind.selectable
        )
        return selectors.parse(self.text("labelSelector"), self.text("fieldSelector"), selectable)

    def body(self, message: str) -> Obj:
        """The body as JSON. It may be protobuf if `message` names its Go struct."""
        media_type = self.request.content_type or JSON
        if media_type == PROTOBUF and message:
            try:
                return protobuf.decode(self.request.body, message)
            except ValueError as error:
                raise bad_request(f"the protobuf body cannot be read: {error}") from None
        if media_type == "application/yaml" or (media_type == PROTOBUF and self.kind.resource == CRDS):
            raise Unsupported(f"{self.kind.resource.plural} as {media_type}", 415, "UnsupportedMediaType")
        if media_type != JSON:
            raise refusals.unknown_media_type([JSON, PROTOBUF] if message else [JSON])
        return _as_object(self._json())

    def typed_body(self, message: str) -> Obj:
        """The body of a subresource or of options, normalized by the Go struct `message`."""
        try:
            return fields.normalize(message, self.body(message), [])
        except ValueError as error:
            raise bad_request(str(error)) from None

    def check_patch_type(self, message: str) -> None:
        accepted = [JSON_PATCH, MERGE_PATCH, *([STRATEGIC_PATCH] if message else [])]
        if self.request.content_type == STRATEGIC_PATCH and self.kind.resource == CRDS:
            raise Unsupported("strategic patches of CRDs", 415, "UnsupportedMediaType")
        if self.request.content_type not in accepted:
            raise refusals.unknown_media_type(accepted)

    def patched(self, obj: Obj, message: str) -> Obj:
        self.check_patch_type(message)
        if self.request.content_type == MERGE_PATCH:
            return _as_object(patches.merge(obj, self._json()))
        if self.request.content_type == JSON_PATCH:
            return _as_object(patches.apply_operations(obj, self._json()))
        return strategic.merge(message, obj, _as_object(self._json()))

    def decode(self, value: Obj, old: Obj | None = None) -> Obj:
        """The object as its kind would store it. Unknown fields are treated as fieldValidation asks."""
        resource, unknown = self.kind.resource, list[str]()
        validation = self.text("fieldValidation") or "Warn"
        if validation not in ("Ignore", "Strict", "Warn"):
            cause = refusals.not_one_of("fieldValidation", validation, ("", "Ignore", "Strict", "Warn"))
            raise refusals.invalid_option(self._options_name, cause)
        try:
            for key, expected in (("apiVersion", resource.api_version), ("kind", resource.kind)):
                # Only a Go struct can supply the type that a body leaves out.
                if (value.get(key) or (expected if self.kind.message else None)) != expected:
                    raise ValueError(f"its {key} must be {expected}")
            obj = self.kind.decode(value, old, unknown)
            complaints = [f'unknown field "{path}"' for path in unknown]
            if complaints and validation == "Strict":
                raise ValueError(f"strict decoding error: {', '.join(complaints)}")
        except ValueError as error:
            if self.request.method == "PATCH":
                raise refusals.invalid("", "", "", [refusals.bad_value("patch", "", str(error))]) from None
            about = f'{resource.kind} in version "{resource.version}" cannot be handled as a {resource.kind}'
            raise bad_request(f"{about}: {error}") from None
        if self.target.namespace and obj["metadata"].get("namespace") not in (None, self.target.namespace):
            why = "the namespace of the provided object does not match the namespace sent on the request"
            raise bad_request(why)
        if validation == "Warn":
            self.warnings += complaints
        return obj

    def deletion(self) -> tuple[Deletion, Obj]:
        """The DeleteOptions, parsed and raw: from the body if there is one, and otherwise from the query."""
        if self.request.body:
            options = self.typed_body("meta.v1.DeleteOptions")
        else:
            options = {
                "gracePeriodSeconds": self.number("gracePeriodSeconds"),
                "propagationPolicy": self.request.query.get("propagationPolicy"),
                "orphanDependents": self.flag("orphanDependents"),
                "dryRun": self.text("dryRun").split(),
            }
        return read_deletion(options), options

    @property
    def _options_name(self) -> str:
        return {"POST": "CreateOptions", "PUT": "UpdateOptions"}.get(self.request.method, "PatchOptions")

    def _json(self) -> Any:
        try:
            value = orjson.loads(self.request.body)
            orjson.dumps(value)  # Refuses nesting that is too deep to store, or to walk by recursion.
        except (orjson.JSONDecodeError, orjson.JSONEncodeError) as error:
            raise bad_request(f"the JSON body cannot be read: {error}") from None
        return value


def read_deletion(options: Obj) -> Deletion:
    policy, orphan = options.get("propagationPolicy"), options.get("orphanDependents")
    if policy is not None and orphan is not None:
        why = "orphanDependents and deletionPropagation cannot be both set"
        raise refusals.invalid_option("DeleteOptions", refusals.bad_value("propagationPolicy", policy, why))
    if policy is not None and policy not in _POLICIES:
        raise refusals.invalid_option(
            "DeleteOptions", refusals.not_one_of("propagationPolicy", policy, _POLICIES)
        )
    if orphan is not None:
        policy = "Orphan" if orphan else "Background"
    wanted = options.get("preconditions", {})
    dry_run = _is_dry(options.get("dryRun", []), "DeleteOptions")
    return Deletion(
        options.get("gracePeriodSeconds"), policy, wanted.get("uid"), wanted.get("resourceVersion"), dry_run
    )


def _is_dry(values: list[str], options_name: str) -> bool:
    if any(value != "All" for value in values):
        raise refusals.invalid_option(options_name, refusals.not_one_of("dryRun", values, ["All"]))
    return bool(values)


def _as_object(value: Any) -> Obj:
    if not isinstance(value, dict):
        raise bad_request("the body must be a JSON object")
    return value
