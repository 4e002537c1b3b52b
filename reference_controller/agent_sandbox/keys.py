"""The labels and annotations of the API, and the hash that stands for a name in a label."""

PREFIX = "agents.x-k8s.io/"
RESERVED_PREFIXES = (PREFIX, "extensions." + PREFIX)

# Labels.
NAME_HASH = PREFIX + "sandbox-name-hash"
POOL_HASH = PREFIX + "warm-pool-sandbox"
TEMPLATE_HASH = PREFIX + "sandbox-template-ref-hash"
REVISION = PREFIX + "sandbox-template-hash"
OLD_REVISION = PREFIX + "sandbox-pod-template-hash"
LAUNCH_TYPE = PREFIX + "launch-type"
CLAIM_UID = PREFIX + "claim-uid"
CREATED_BY = PREFIX + "created-by"
ADOPTABLE = PREFIX + "adoptable"
# Our own: name hashes can collide, so a Service also selects by this.
SANDBOX_UID = "sandbox-conformance/sandbox-uid"

# Annotations.
RESERVATION = PREFIX + "sandbox-name"
TEMPLATE_NAME = PREFIX + "sandbox-template-ref"
PROPAGATED = {"labels": PREFIX + "propagated-labels", "annotations": PREFIX + "propagated-annotations"}
SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"
# Our own: the pod metadata keys that a sandbox has from its claim, so that an edit needs no template.
FROM_CLAIM = {
    "labels": "sandbox-conformance/labels-from-claim",
    "annotations": "sandbox-conformance/annotations-from-claim",
}


def name_hash(name: str) -> str:
    """The 32-bit FNV-1a hash of a name, in hex."""
    value = 0x811C9DC5
    for byte in name.encode():
        value = (value ^ byte) * 0x01000193 & 0xFFFFFFFF
    return f"{value:08x}"
