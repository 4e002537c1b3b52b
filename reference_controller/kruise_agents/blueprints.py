"""What a set and a claim write on a sandbox, and what recycling takes off again."""

import json
import uuid
from contextlib import suppress
from dataclasses import dataclass

from ..runtime.documents import compact, entries
from ..runtime.objects import Json, timestamp
from . import keys
from .ledger import Ledger
from .objects import PhasedSandbox, SandboxSet, SetClaim, digest, section

PARTS = ("labels", "annotations")


def _public(marks: Json) -> Json:
    """Without the keys that only the controller may set. A user may allow recycling, though."""
    return {
        key: value
        for key, value in marks.items()
        if key == keys.MAY_RECYCLE or not (key.startswith(keys.PREFIX) or key == keys.STARTING)
    }


@dataclass
class MemberBlueprints:
    ledger: Ledger

    def revision(self, pool: SandboxSet) -> str:
        return digest([self.ledger.template_of(pool), pool.volume_templates])

    def is_current(self, sandbox: PhasedSandbox, revision: str) -> bool:
        return sandbox.labels.get(keys.REVISION) == revision

    def member(self, pool: SandboxSet) -> Json:
        """A member has a copy of the template, so that a later edit of that does not reach it."""
        names, template = self.ledger.names, self.ledger.template_of(pool)
        labels, annotations = (_public(section(template, "metadata", part)) for part in PARTS)
        labels |= {
            keys.POOL: names.label_value(pool.name),
            keys.TEMPLATE: names.label_value((pool.template_key or pool.key).name),
            keys.CLAIMED: "false",
            keys.REVISION: self.revision(pool),
        }
        metadata = {
            "namespace": pool.namespace,
            "name": names.generated(pool.name),
            "labels": labels,
            "annotations": annotations,
            "ownerReferences": [pool.as_controller()],
        }
        spec = compact({"template": template, "volumeClaimTemplates": pool.volume_templates})
        return {"metadata": metadata, "spec": spec}

    def asked(self, claim: SetClaim, part: str) -> Json:
        return _public(section(claim.spec, part))

    def claiming(self, claim: SetClaim, owners: list[Json]) -> Json:
        """The one merge patch that gives a sandbox to the claim. `owners` are those that it keeps."""
        labels, annotations = (self.asked(claim, part) for part in PARTS)
        own_labels = {keys.CLAIMED: "true", keys.CLAIM_NAME: self.ledger.names.label_value(claim.name)}
        own_annotations = {
            keys.LOCK: str(uuid.uuid4()),
            keys.OWNER: claim.uid,
            keys.CLAIM_TIME: timestamp(),
            keys.CLAIM_KEYS: json.dumps({"labels": list(labels), "annotations": list(annotations)}),
        }
        metadata = {
            "labels": own_labels | labels,
            "annotations": own_annotations | annotations,
            "ownerReferences": owners,
        }
        of_pod = {"labels": labels | {keys.OWNER: claim.uid}, "annotations": annotations}
        spec = {"template": {"metadata": compact(of_pod)}, "shutdownTime": claim.spec.get("shutdownTime")}
        return {"metadata": metadata, "spec": compact(spec)}

    def returning(self, sandbox: PhasedSandbox, pool: SandboxSet) -> Json:
        """The one merge patch that makes a claimed sandbox a member again."""
        given = section(self.ledger.template_of(pool), "metadata")
        # A key that the claim overwrote gets the template's value back.
        labels, annotations = (
            {key: section(given, part).get(key) for key in self.claimed_keys(sandbox, part)} for part in PARTS
        )
        own = dict.fromkeys((keys.LOCK, keys.OWNER, keys.CLAIM_TIME, keys.CLAIM_KEYS, keys.RECYCLE))
        metadata = {
            "labels": labels | {keys.CLAIMED: "false", keys.CLAIM_NAME: None, keys.RESERVED: None},
            "annotations": annotations | own | {keys.STARTING: None},
            "ownerReferences": [*entries(sandbox.metadata, "ownerReferences"), pool.as_controller()],
        }
        of_pod = {"labels": labels | {keys.OWNER: None}, "annotations": annotations}
        spec = {"template": {"metadata": compact(of_pod)}, "shutdownTime": None, "pauseTime": None}
        return {"metadata": metadata, "spec": spec}

    def claimed_keys(self, sandbox: PhasedSandbox, part: str) -> list[str]:
        with suppress(ValueError, TypeError, KeyError):
            return list(map(str, json.loads(sandbox.annotations[keys.CLAIM_KEYS])[part]))
        return []
