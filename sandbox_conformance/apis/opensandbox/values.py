"""The values that can occur in the tables of Then steps."""

from ..values import CONDITION, Readers, count, one_of
from . import manifests, restarts, tasks

SANDBOX_STATUS: Readers = {
    **{key: CONDITION if key.endswith("condition") else count for key in manifests.SANDBOX_STATUS},
    "phase": one_of("Pending", "Succeed", "Pausing", "Paused", "Resuming", "Failed", "None"),
}
POOL_STATUS: Readers = dict.fromkeys(manifests.POOL_STATUS, count)
TASK_COUNTS: Readers = dict.fromkeys(tasks.COUNTS, count)
TASK_SETTINGS: Readers = {tasks.POLICY: one_of("Retain", "Release")}
CONTAINERS: Readers = dict.fromkeys(restarts.CONTAINERS, one_of("restarted", "untouched"))
POOL_SETTINGS: Readers = {**manifests.POOL_SETTINGS, manifests.IDENTITY_LABELS: manifests.opt_in}
