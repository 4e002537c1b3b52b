"""The `existing` cluster: someone else's, in which we add what is missing and remove only that."""

import contextlib
import dataclasses
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import SuiteError
from ..kube import objects
from ..kube.client import Client
from ..kube.resources import CRDS
from ..kube.transport import ApiError, Obj
from .connection import ClusterInfo, run_connected
from .crds import create_crd, resource_of, wait_until_served
from .probes import find, probe_collector, probe_kwok

_log = logging.getLogger(__name__)


@contextlib.contextmanager
def existing_cluster(crds: Sequence[Obj], kubeconfig: Path, context: str) -> Iterator[ClusterInfo]:
    info = ClusterInfo("existing", {}, str(kubeconfig.absolute()), context)
    # The probe comes first, so that a cluster named by mistake gets no CRD.
    info = dataclasses.replace(info, versions=probe_kwok(info))
    with missing_crds_added(info, crds):
        probe_collector(info, crds)
        yield info


@contextlib.contextmanager
def missing_crds_added(info: ClusterInfo, crds: Sequence[Obj]) -> Iterator[None]:
    added: list[Obj] = []
    try:
        run_connected(info, lambda client: _add_missing(client, crds, added))
        yield
    finally:
        if added:
            run_connected(info, lambda client: _remove_unused(client, added))


async def _add_missing(client: Client, crds: Sequence[Obj], added: list[Obj]) -> None:
    for crd in crds:
        present = await find(client, CRDS, "", objects.name(crd))
        if present is None:
            if created := await create_crd(client, crd):
                added.append(created)
        elif (version := resource_of(crd).version) not in _served_versions(present):
            raise SuiteError(
                f"the cluster's CRD {objects.name(crd)} does not serve {version}, and is not ours"
            )
    await wait_until_served(client, crds)


def _served_versions(crd: Obj) -> list[str]:
    return [version["name"] for version in crd["spec"]["versions"] if version["served"]]


async def _remove_unused(client: Client, added: Sequence[Obj]) -> None:
    for crd in added:
        name = objects.name(crd)
        try:
            # Deleting a CRD deletes its objects, and any that are left by now are not ours.
            if (await client.list(resource_of(crd), limit="1"))["items"]:
                _log.warning("leaving the CRD %s in the cluster: someone else has objects of it", name)
            else:
                await client.delete(CRDS, "", name, preconditions={"uid": objects.uid(crd)})
        except ApiError as error:
            if error.code not in (404, 409):
                raise
