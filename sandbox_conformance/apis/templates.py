"""A user's own pod template, from which every scenario then builds its pods."""

from pathlib import Path

from ..apiserver.dry_run import DryRun
from ..errors import UsageError
from ..inputs import read_documents
from ..kube import paths
from ..kube.manifests import objects_in
from ..kube.objects import dig
from ..kube.resources import PODS
from ..kube.transport import Obj

_PLACING = dict.fromkeys(("nodeName", "schedulingGates", "priority"))
"""A patch that removes the fields which would place a pod, since the suite places pods itself."""


def read_pod_template(path: Path) -> Obj:
    """The pod template in a manifest file.

    Raises UsageError if the file has none, has several that differ, or no pod can be made of it.
    """
    documents = objects_in(read_documents(path), path)
    having = [(obj, template) for obj in documents if (template := _template_of(obj))]
    if not having:
        raise UsageError(f"{path}: it has no Pod, and no object with spec.template or spec.podTemplate")
    if any(template != having[0][1] for _, template in having):
        names = " and ".join(f"{obj['kind']} {obj['metadata'].get('name', '')}".strip() for obj, _ in having)
        raise UsageError(f"{path}: {names} have different pod templates; give a file with one")
    owner, template = having[0]
    try:
        return usable_template(owner, template)
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def usable_template(owner: Obj, template: Obj) -> Obj:
    """The template, adapted so that a pod can be made of it without its owner. Raises ValueError."""
    metadata = {key: dig(template, "metadata", key) for key in ("labels", "annotations")}
    template = paths.merged({}, {"metadata": metadata, "spec": dig(template, "spec", default={})})
    pod = paths.merged(template, {"metadata": {"name": "a"}, "spec": _PLACING})
    pod = _with_stand_in_volumes(pod, dig(owner, "spec", "volumeClaimTemplates"))
    if refusal := DryRun().refusal(PODS, pod):
        raise ValueError(f"no pod can be made of its template: {refusal}")
    return {**template, "spec": pod["spec"]}


def with_template(own: Obj, template: Obj) -> Obj:
    """The user's template in place of ours.

    Our scheduler name and tolerations stay, so that the suite can place the pods.
    """
    spec = template["spec"] | {key: own["spec"][key] for key in ("schedulerName",) if key in own["spec"]}
    if tolerations := [*dig(own, "spec", "tolerations", default=[]), *spec.get("tolerations", [])]:
        spec["tolerations"] = tolerations
    return paths.merged(own, {"metadata": template["metadata"]}) | {"spec": spec}


def _template_of(obj: Obj) -> Obj | None:
    found = (
        obj if obj["kind"] == PODS.kind else dig(obj, "spec", "template") or dig(obj, "spec", "podTemplate")
    )
    if not isinstance(dig(found, "spec"), dict):
        return None
    return {key: found[key] for key in ("metadata", "spec") if key in found}


def _with_stand_in_volumes(pod: Obj, claims: object) -> Obj:
    """The pod with an emptyDir for each of its owner's volume claim templates, which it may mount."""
    for claim in claims if isinstance(claims, list) else []:
        volume = ("spec", "volumes", paths.Where("name", str(dig(claim, "metadata", "name"))))
        if not paths.read(pod, volume):
            pod = paths.written(pod, volume, {"emptyDir": {}})
    return pod
