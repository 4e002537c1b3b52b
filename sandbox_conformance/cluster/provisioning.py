"""Makes a cluster available for the length of one run."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import UsageError, unknown
from ..kube.transport import Obj
from .connection import KINDS, ClusterInfo
from .control_plane import control_plane
from .existing import existing_cluster


@dataclass(frozen=True)
class ClusterChoice:
    kind: str
    kubeconfig: Path | None = None
    context: str | None = None

    def provision(self, crds: Sequence[Obj]) -> contextlib.AbstractContextManager[ClusterInfo]:
        return provision(self.kind, crds, kubeconfig=self.kubeconfig, context=self.context)


@contextlib.contextmanager
def provision(
    kind: str, crds: Sequence[Obj], *, kubeconfig: Path | None = None, context: str | None = None
) -> Iterator[ClusterInfo]:
    """Starts or attaches to a cluster, and yields how to reach it.

    Call it outside any event loop. If a program of the cluster died, leaving raises SuiteError.
    """
    if kind not in KINDS:
        raise UsageError(unknown("cluster", kind, KINDS))
    if kind == "existing":
        if not kubeconfig or not context:
            raise UsageError("--cluster existing needs both --kubeconfig FILE and --context NAME")
        with existing_cluster(crds, kubeconfig, context) as info:
            yield info
    elif kubeconfig or context:
        raise UsageError(f"--kubeconfig and --context go with --cluster existing, not --cluster {kind}")
    elif kind == "kwok":
        with control_plane(crds) as info:
            yield info
    else:
        yield ClusterInfo(kind)
