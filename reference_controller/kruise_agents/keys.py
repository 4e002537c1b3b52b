"""The labels, annotations and finalizer of the API, and the few that are this controller's own."""

PREFIX = "agents.kruise.io/"

POOL = f"{PREFIX}sandbox-pool"
TEMPLATE = f"{PREFIX}sandbox-template"
CLAIMED = f"{PREFIX}sandbox-claimed"
REVISION = f"{PREFIX}template-hash"
CLAIM_NAME = f"{PREFIX}claim-name"
RESERVED = f"{PREFIX}reserved-failed-sandbox"

LOCK = f"{PREFIX}lock"
OWNER = f"{PREFIX}owner"
CLAIM_TIME = f"{PREFIX}claim-timestamp"
CLAIM_KEYS = f"{PREFIX}updated-metadata-in-claim"
MAY_RECYCLE = f"{PREFIX}cleanup-enabled"
RECYCLE = f"{PREFIX}cleanup"

CREATED_BY = f"{PREFIX}created-by"
POD_REVISION = "pod-template-hash"

FINALIZER = f"{PREFIX}sandbox"

STARTING = "sandbox-conformance/starting"
"""On a cold start until it has been Ready. Its value is in cold_starts.py."""
COPIED_KEYS = "sandbox-conformance/copied-keys"
"""On a pod: the labels and annotations that came from the template, and go when they leave it."""
