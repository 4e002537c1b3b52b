"""The request log: what the controller asked, and what came of it."""

from dataclasses import dataclass
from typing import Literal

from ..kube import objects
from ..kube.resources import Target, is_built_in
from ..kube.transport import PROTOBUF, Obj, Request, Response
from . import bodies

Does = Literal["create", "change", "status", "delete"]

WRITE_VERBS = frozenset({"create", "update", "patch", "delete", "deletecollection"})
CHATTER = ("events", "leases")
REVIEW_GROUPS = ("authentication.k8s.io", "authorization.k8s.io")
UNREAD = "(protobuf)"
"""What the log holds in place of a body that is not text."""
_CHANGING_SUBRESOURCES = ("", "scale", "resize", "ephemeralcontainers")
_KEPT_LENGTH = 1000


@dataclass(slots=True, eq=False)
class Call:
    at: float
    verb: str
    path: str
    target: Target | None
    body: str
    ended: float | None = None
    status: int | None = None
    """The HTTP status with which the cluster, or a fault in its place, answered."""
    refusal: str = ""
    fault: str = ""
    uid: str = ""
    version: int | None = None
    """The resourceVersion in the reply to a write."""
    deleting: bool = False
    """Whether the write may have removed its object, whose last version no reply carries."""
    listed: frozenset[str] = frozenset()
    """The objects in the reply to a deletecollection: their UIDs, or their names if the reply is a Table."""
    pruned: tuple[str, ...] = ()
    """The fields that the server dropped from the write."""
    sender: str = ""
    """Which replica or build of the controller sent the request, where a scenario has two."""
    is_dry_run: bool = False
    may_create: bool = False
    """Whether the request is an apply or a PUT that would create its object if that is missing."""
    creates: bool = False
    """Whether the request creates its object. Where it only `may_create`, a dry run or the reply tells."""

    def __post_init__(self) -> None:
        self.creates |= self.verb == "create" and self.target is not None and not self.target.subresource

    @classmethod
    def begin(cls, at: float, verb: str, target: Target | None, request: Request) -> "Call":
        if request.content_type == PROTOBUF and request.body:
            body = UNREAD
        else:
            body = _cut(request.body[: 4 * _KEPT_LENGTH + 1].decode(errors="replace")).strip()
        call = cls(at, verb, _cut(request.path), target, body)
        if target and verb in WRITE_VERBS:
            call.is_dry_run = bodies.is_dry_run(request, target)
            applies = verb == "patch" and request.content_type.startswith("application/apply-patch")
            puts = verb == "update" and is_built_in(target.group)  # no PUT creates a custom resource
            call.may_create = (applies or puts) and bool(target.name) and not target.subresource
        return call

    @property
    def is_write(self) -> bool:
        """Whether the request is a write. Dry runs and token or access reviews only ask, so they are not."""
        is_review = self.target is not None and self.target.group in REVIEW_GROUPS
        return self.verb in WRITE_VERBS and not self.is_dry_run and not is_review

    @property
    def does(self) -> Does | None:
        """The effect on the request's object. None for reads, and exec and the like, which store nothing."""
        if self.target is None or not self.is_write:
            return None
        if self.verb.startswith("delete") or self.target.subresource == "eviction":
            return "delete"
        if self.target.subresource == "status":
            return "status"
        if self.target.subresource not in _CHANGING_SUBRESOURCES:
            return None
        return "create" if self.creates else "change"

    @property
    def is_chatter(self) -> bool:
        """Whether the request is for Events or Leases, which say nothing about the controller's work."""
        return self.target is not None and self.target.plural in CHATTER

    def note_reply(self, response: Response) -> None:
        self.status, self.pruned = response.status, tuple(response.unknown_fields)
        if response.stream or (response.ok and not self.is_write):
            return
        try:
            reply = response.json()
        except ValueError:
            return
        if not response.ok:
            self.refusal = _cut(str(objects.dig(reply, "message", default="")))
            return
        self.uid = objects.dig(reply, "metadata", "uid") or objects.dig(reply, "details", "uid", default="")
        version = objects.dig(reply, "metadata", "resourceVersion")
        self.version = int(version) if version else None
        if self.verb == "deletecollection":
            names = (row["cells"][0] for row in reply.get("rows") or [])
            self.listed = frozenset([*map(objects.uid, reply.get("items") or []), *names])
        finalized = objects.terminating(reply) and not objects.finalizers(reply)
        self.deleting = self.does == "delete" or finalized

    def line(self, body: str = "") -> str:
        """One line with the request and its answer, showing `body` in place of the request's own."""
        parts = (self.sender and f"{self.sender}:", self.verb, self.path, body, "->")
        return " ".join(filter(None, (*parts, str(self.status or "no reply"), self.refusal)))

    def __str__(self) -> str:
        return self.line(_cut(self.body, 300))

    def to_json(self, origin: float) -> Obj:
        optional = {
            "sender": self.sender,
            "does": self.does,
            "body": self.body,
            "refusal": self.refusal,
            "fault": self.fault,
            "version": self.version,
        }
        return {
            "at": round(self.at - origin, 3),
            "verb": self.verb,
            "path": self.path,
            "status": self.status,
            **{key: value for key, value in optional.items() if value},
        }


def _cut(text: str, length: int = _KEPT_LENGTH) -> str:
    """Shortens a long text and ends it with "...", which tells redaction where half of a secret may stand."""
    return text if len(text) <= length else f"{text[:length]}..."
