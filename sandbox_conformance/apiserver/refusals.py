"""The server's refusals, with the codes, reasons and details that kube-apiserver gives."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import orjson

from ..kube.resources import Resource
from ..kube.transport import ApiError, Obj, Response

UNSUPPORTED_HEADER = "X-Unsupported"
"""The header that marks a refusal of something that a real server would do. The client is not at fault."""


class Unsupported(ApiError):
    def __init__(self, what: str, code: int = 400, reason: str = "BadRequest") -> None:
        super().__init__(code, reason, f"the embedded cluster does not support {what}; use --cluster kwok")
        self.what = what

    def response(self) -> Response:
        # `what` may quote the request, and a header holds printable ASCII only.
        words = "".join(c if " " <= c <= "~" else "?" for c in self.what[:120])
        return Response(self.code, orjson.dumps(self.status()), headers={UNSUPPORTED_HEADER: words})


class Cause(NamedTuple):
    """One reason why an object is invalid."""

    field: str
    reason: str
    message: str


def quoted(value: Any) -> str:
    return orjson.dumps(value).decode()


def required(field: str, detail: str = "") -> Cause:
    return Cause(field, "FieldValueRequired", f"Required value: {detail}" if detail else "Required value")


def bad_value(field: str, value: Any, detail: str) -> Cause:
    return Cause(field, "FieldValueInvalid", f"Invalid value: {quoted(value)}: {detail}")


def immutable(field: str, value: Any) -> Cause:
    return bad_value(field, value, "field is immutable")


def forbidden_value(field: str, detail: str) -> Cause:
    return Cause(field, "FieldValueForbidden", f"Forbidden: {detail}")


def duplicate(field: str, value: Any) -> Cause:
    return Cause(field, "FieldValueDuplicate", f"Duplicate value: {quoted(value)}")


def too_long(field: str, limit: int) -> Cause:
    return Cause(field, "FieldValueTooLong", f"Too long: may not be more than {limit} bytes")


def not_one_of(field: str, value: Any, choices: Iterable[Any]) -> Cause:
    message = f"Unsupported value: {quoted(value)}: supported values: {', '.join(map(quoted, choices))}"
    return Cause(field, "FieldValueNotSupported", message)


def invalid(kind: str, group: str, name: str, causes: list[Cause]) -> ApiError:
    lines = list(dict.fromkeys(f"{cause.field}: {cause.message}" for cause in causes))
    summary = lines[0] if len(lines) == 1 else f"[{', '.join(lines)}]"
    about = {**_details(name, group, kind), "causes": [cause._asdict() for cause in causes]}
    return ApiError(422, "Invalid", f'{_qualified(kind, group)} "{name}" is invalid: {summary}', about)


def invalid_option(options: str, cause: Cause) -> ApiError:
    return invalid(options, "meta.k8s.io", "", [cause])


def bad_request(message: str) -> ApiError:
    return ApiError(400, "BadRequest", message)


def no_such_path() -> ApiError:
    return ApiError(404, "NotFound", "the server could not find the requested resource")


def method_not_allowed() -> ApiError:
    return ApiError(
        405, "MethodNotAllowed", "the server does not allow this method on the requested resource"
    )


def unknown_media_type(accepted: Iterable[str]) -> ApiError:
    message = "the body of the request was in an unknown format - accepted media types include: "
    return ApiError(415, "UnsupportedMediaType", message + ", ".join(accepted))


def not_found(resource: Resource, name: str) -> ApiError:
    return ApiError(404, "NotFound", f"{_title(resource, name)} not found", details(resource, name))


def already_exists(resource: Resource, name: str) -> ApiError:
    return ApiError(409, "AlreadyExists", f"{_title(resource, name)} already exists", details(resource, name))


def conflict(resource: Resource, name: str, why: str) -> ApiError:
    message = f"Operation cannot be fulfilled on {_title(resource, name)}: {why}"
    return ApiError(409, "Conflict", message, details(resource, name))


def namespace_terminating(resource: Resource, name: str, namespace: str) -> ApiError:
    why = f"unable to create new content in namespace {namespace} because it is being terminated"
    cause = Cause("metadata.namespace", "NamespaceTerminating", f"namespace {namespace} is being terminated")
    return forbidden(resource, name, why, causes=[cause._asdict()])


def forbidden(resource: Resource, name: str, why: str, **more_details: Any) -> ApiError:
    message = f"{_title(resource, name)} is forbidden: {why}"
    return ApiError(403, "Forbidden", message, {**details(resource, name), **more_details})


def details(resource: Resource, name: str) -> Obj:
    return _details(name, resource.group, resource.plural)


def _details(name: str, group: str, kind: str) -> Obj:
    return {key: value for key, value in (("name", name), ("group", group), ("kind", kind)) if value}


def _title(resource: Resource, name: str) -> str:
    return _qualified(resource.plural, resource.group) + (f' "{name}"' if name else "")


def _qualified(word: str, group: str) -> str:
    return f"{word}.{group}" if group else word
