"""Finds what is wrong with an object of a manifest, before a controller can be blamed for it."""

import functools
from collections.abc import Sequence

from ..apis import Adapter
from ..apis.templates import usable_template
from ..apiserver import fields
from ..apiserver.dry_run import DryRun
from ..apiserver.kinds import schema as openapi
from ..errors import UsageError, unknown
from ..kube import objects, paths
from ..kube.resources import CRDS, Resource
from ..kube.transport import ApiError, Obj
from . import schemas
from .served_kinds import ServedKinds

_CLUSTER_WIDE = ("ClusterRole", "ClusterRoleBinding", "StorageClass", "PersistentVolume", "IngressClass")
"""Cluster-wide kinds that install manifests often hold, and that the fake server does not know."""
_OF_THE_SCENARIO = {"metadata": {"namespace": None, "ownerReferences": None}}


class ObjectCheck:
    def __init__(self, adapter: Adapter, crds: Sequence[Obj], cluster: str, hint: str) -> None:
        """`hint` is appended to each problem that other CRDs might mend."""
        self._adapter = adapter
        self._crds = crds
        self._kinds = ServedKinds(adapter, crds)
        self._cluster = cluster
        self._hint = hint

    def problem_with(self, named: Resource, obj: Obj) -> str | None:
        kind = self._kinds.find(named)
        if named.kind == CRDS.kind:
            return "give CRDs with --crds, since the scenarios of a run share them"
        if not kind.namespaced if kind else named.built_in and named.kind in _CLUSTER_WIDE:
            return "a cluster-wide object would reach into other scenarios"
        if kind is None or kind not in self._kinds.all:
            return self._why_unserved(named)
        refusal = self._dry_run.refusal(kind, paths.merged(obj, _OF_THE_SCENARIO))
        if refusal:
            return refusal + self._hint * ("unknown field" in refusal and not kind.built_in)
        return None if kind.built_in else self._of_status(kind, obj) or self._of_template(kind, obj)

    def _why_unserved(self, named: Resource) -> str | None:
        known = {each.kind.lower(): each for each in reversed(self._kinds.all)}
        other = known.get(named.kind.lower())
        if other and other.kind != named.kind:
            return unknown("kind", named.kind, [other.kind])
        if self._cluster == "existing":
            return None
        if other:
            return f"its apiVersion is {named.api_version}, and the run serves it as {other.api_version}"
        if not named.built_in:
            return unknown("kind", named.kind, (each.kind for each in known.values())) + self._hint
        return (
            "the fake API server lacks this kind; use --cluster kwok" if self._cluster == "embedded" else None
        )

    def _of_status(self, kind: Resource, obj: Obj) -> str | None:
        """Checks the object's status against the schema, since the dry run's create drops it unchecked."""
        schema = objects.dig(self._kinds.schema(kind), "properties", "status", default={})
        status = schemas.with_required(schema, obj.get("status"))
        cause = next(openapi.check(schema, status, path="status"), None) if status else None
        return f"{cause.field}: {cause.message}" if cause else None

    def _of_template(self, kind: Resource, obj: Obj) -> str | None:
        """Checks the object's pod template, which a CRD's schema may leave open.

        A holder's template need not be usable as it is: it may be only a wish, or be completed by patches.
        """
        place = self._adapter.template_path(kind)
        if not place or (template := paths.read(obj, place)) is None:
            return None
        dropped: list[str] = []
        try:
            fields.normalize(
                "core.v1.PodTemplateSpec", template, dropped, path=f"{'.'.join(map(str, place))}."
            )
            if not dropped and kind != self._adapter.nouns[self._adapter.roles.holder]:
                usable_template(obj, template)
        except ValueError as error:
            return str(error)
        return f'unknown field "{dropped[0]}"' if dropped else None

    @functools.cached_property
    def _dry_run(self) -> DryRun:
        try:
            return DryRun(self._crds)
        except ApiError as error:
            raise UsageError(f"the API server refuses a CRD: {error.message}") from None
