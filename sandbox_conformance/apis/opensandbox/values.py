"""The values that can occur in the tables of Then steps."""

from collections.abc import Mapping

from ...kube.resources import Resource
from ..values import CONDITION, Readers, count, one_of
from . import manifests, tasks
from .wire import POOLS, SANDBOXES

STATUS: Mapping[Resource, Readers] = {
    SANDBOXES: {
        **{key: CONDITION if key.endswith("condition") else count for key in manifests.SANDBOX_STATUS},
        "phase": one_of("Pending", "Succeed", "Pausing", "Paused", "Resuming", "Failed", "None"),
    },
    POOLS: dict.fromkeys(manifests.POOL_STATUS, count),
}
TASK_SETTINGS: Readers = {tasks.POLICY: one_of("Retain", "Release")}
