"""The labels, annotations and finalizer on the wire."""

ANY_POOL = "*"

# On a sandbox.
ALLOC_STATUS = "sandbox.opensandbox.io/alloc-status"
ALLOC_RELEASE = "sandbox.opensandbox.io/alloc-release"
ALLOC_RELEASED = "sandbox.opensandbox.io/alloc-released"
GIVING_BACK = "sandbox-conformance/giving-back"
ENDPOINTS = "sandbox.opensandbox.io/endpoints"
POOL_FINALIZER = "pool.sandbox.opensandbox.io/pool-allocation"
PAUSE = "sandbox-conformance/pause"
TASKS = "sandbox-conformance/tasks"
TASK_FINALIZER = "batch-sandbox.sandbox.opensandbox.io/task-cleanup"

# On a pool.
IDENTITY_OPT_IN = "sandbox-conformance/identity-label"
RESTART_CONFIG = "sandbox.opensandbox.io/restart-config"

# On a pod.
SANDBOX_NAME = "batch-sandbox.sandbox.opensandbox.io/name"
POD_INDEX = "batch-sandbox.sandbox.opensandbox.io/pod-index"
POOL_NAME = "sandbox.opensandbox.io/pool-name"
POOL_REVISION = "sandbox.opensandbox.io/pool-revision"
EVICT = "pool.opensandbox.io/evict"
RESTARTING = "sandbox-conformance/restarting"

# On a Job.
SNAPSHOT_NAME = "sandbox.opensandbox.io/sandbox-snapshot-name"
