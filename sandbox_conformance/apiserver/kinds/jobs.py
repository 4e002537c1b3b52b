"""Jobs. They are stored and defaulted; nothing runs them."""

from collections.abc import Iterator

from ...kube.objects import dig, labels
from ...kube.resources import JOBS
from ...kube.transport import Obj
from .. import names
from ..refusals import Cause, bad_value, immutable, required
from .base import Kind, fill
from .pod_checks import check_least, check_spec
from .pod_defaults import default_template


class Jobs(Kind):
    resource = JOBS
    message = "batch.v1.Job"
    subresources = ("status",)
    counts_generations = True
    orphans_by_default = True

    def set_defaults(self, obj: Obj, old: Obj | None) -> None:
        spec = obj["spec"]
        if "parallelism" not in spec:
            fill(spec, completions=1, parallelism=1)
        fill(spec, backoffLimit=6, completionMode="NonIndexed", suspend=False, manualSelector=False)
        fill(spec, podReplacementPolicy="Failed" if "podFailurePolicy" in spec else "TerminatingOrFailed")
        default_template(spec["template"]["spec"])
        if labels(spec["template"]):
            fill(obj["metadata"], labels=labels(spec["template"]))

    def prepare_create(self, obj: Obj) -> None:
        super().prepare_create(obj)
        spec, meta = obj["spec"], obj["metadata"]
        if not spec["manualSelector"]:
            own = {"controller-uid": meta["uid"], "job-name": meta.get("name", "")}
            template_labels = spec["template"]["metadata"].setdefault("labels", {})
            fill(template_labels, **own, **{f"batch.kubernetes.io/{key}": text for key, text in own.items()})
            fill(meta, labels=template_labels)
            matched = spec.setdefault("selector", {}).setdefault("matchLabels", {})
            matched.setdefault("batch.kubernetes.io/controller-uid", meta["uid"])

    def check_content(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        spec = obj["spec"]
        counts = (
            "parallelism",
            "completions",
            "activeDeadlineSeconds",
            "backoffLimit",
            "ttlSecondsAfterFinished",
        )
        yield from check_least(spec, "spec", **dict.fromkeys(counts, 0))
        yield from names.check_labels("spec.template.labels", labels(spec["template"]))
        matched = dig(spec, "selector", "matchLabels", default={})
        if "selector" not in spec:
            yield required("spec.selector")
        if "selector" not in spec or not matched.items() <= labels(spec["template"]).items():
            why = "`selector` does not match template `labels`"
            yield bad_value("spec.template.metadata.labels", labels(spec["template"]), why)
        yield from check_spec(spec["template"]["spec"], "spec.template.spec")
        if spec["template"]["spec"]["restartPolicy"] == "Always":
            yield required("spec.template.spec.restartPolicy", 'valid values: "OnFailure", "Never"')
        for key in ("selector", "template", "completions") if old else ():
            if old and spec.get(key) != old["spec"].get(key):
                yield immutable(f"spec.{key}", spec.get(key))
