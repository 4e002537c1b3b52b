"""Everything that one scenario runs on, set up and taken down together."""

import contextlib
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TypeVar

from ..apis import Adapter
from ..cluster import open_site
from ..errors import SuiteError
from ..gateway import Gateway
from ..history import Change, Recorder, State, assign_blame
from ..kube import objects
from ..kube.listener import listen
from ..kube.resources import LEASES, NAMESPACES, PODS, Resource
from ..kube.transport import Obj
from . import load
from .controller import Command
from .deployment import Deployment, Replica
from .loop import Loop
from .setup import Setup
from .stops import CutShort

T = TypeVar("T")

_LONGEST_LEASE = 300


class ControllerFailure(Exception):
    """The controller crashed, did not come up again, or flooded the API server."""


class Rig:
    def __init__(
        self, setup: Setup, adapters: Sequence[Adapter], namespaces: int, stack: contextlib.ExitStack
    ):
        self.setup = setup
        self.began = time.monotonic()
        self._stack = stack
        self._watched = [PODS, *(kind for adapter in adapters for kind in adapter.required)]
        self.loop = stack.enter_context(contextlib.closing(Loop(timeout=min(setup.limits.deadline, 600))))
        # Our own control plane ends with the run, and deleting a namespace costs it more than a scenario.
        tidy = setup.cluster.kind == "existing"
        site = open_site(setup.cluster, setup.crds, namespaces=namespaces, tidy=tidy, load=setup.load)
        self.site, pods = self.enter(site), setup.load.pods if setup.load else 0
        self.gateway = Gateway(
            self.site.transport, self.site.namespaces, setup.rules, setup.request_delay, pods
        )
        self.stand_ins = {
            subresource: each
            for adapter in adapters
            for subresource, each in adapter.stand_ins(self.site.client, self.site.pods).items()
        }
        self.gateway.handlers.update({("pods", name): each.answer for name, each in self.stand_ins.items()})
        self.recorder = Recorder(self.site.client, self.site.namespaces, _recorded(adapters, setup.crds))
        stack.callback(self.loop.call, self.recorder.stop)
        self.loop.run(self.recorder.start())

        home = Path(
            stack.enter_context(tempfile.TemporaryDirectory(dir=setup.scratch, ignore_cleanup_errors=True))
        )
        command, namespace = setup.command or Command(()), self.site.namespaces[0]
        self.controller = Deployment(
            command, self.gateway, lambda line: self.enter(listen(line)), home, namespace
        )
        stack.callback(self.controller.stop)

        self._started = self.began
        self.stays_down = False
        """A controller that a fault kills is not started again while this is set."""
        self.own_versions: set[int] = set()
        """The resourceVersions that the suite's own writes made."""
        self.history_is_closed = False
        self._nouns = {kind for adapter in adapters for kind in adapter.nouns.values()}
        self._state = State(self.record)
        self._applied = 0

    def enter(self, context: AbstractAsyncContextManager[T]) -> T:
        """Enters an async context on the event loop, and keeps it open until the scenario ends."""
        return self.loop.enter(self._stack, context)

    @property
    def kubeconfig(self) -> Path:
        """The kubeconfig of the controller's latest start."""
        return self.controller.kubeconfig

    @property
    def state(self) -> State:
        """The cluster's state, with every change that the recorder has seen so far."""
        fresh = self.recorder.changes[self._applied :]
        self._applied += len(fresh)
        for change in fresh:
            self._state.apply(change)
        return self._state

    @property
    def last_change(self) -> float:
        return max(self.recorder.last_change, self.began)

    def blank_state(self) -> State:
        return State(self.record)

    def record(self, resource: Resource) -> State:
        """Adds a kind to the history, as of the scenario's start, and returns the state.

        A kind of the API that has no CRD is not added, and has no objects.
        """
        if resource not in self.recorder.resources and resource not in self._nouns:
            self.loop.run(self.recorder.add(resource, self.gateway.calls))
        return self.state

    @property
    def controller_is_up(self) -> bool:
        """Whether any replica is in service. A controller that is attached by hand is assumed to be."""
        return not self.setup.command or any(each.is_up for each in self.controller.replicas)

    @property
    def controller_started(self) -> float:
        """When the controller last became ready to work, or will once a Lease has run out."""
        return max(self._started, self.controller.able_from)

    def start_controller(self) -> None:
        """Starts the controller anew, and waits until it is watching."""
        if self.gateway.calls:
            self.stop_controller()
        for replica in self.controller.replicas:
            self.start_replica(replica)

    def start_replica(self, replica: Replica) -> None:
        deployment, calls = self.controller, self.gateway.calls
        is_restart = bool(replica.starts if deployment.elects else calls)
        replica.process.stop()
        self.loop.call(replica.line.mend)
        self.loop.run(self.gateway.drain())
        if is_restart and not deployment.elects:
            # Or a controller that elects a leader would wait for its predecessor's lease to run out.
            self.loop.run(self.site.client.request("DELETE", LEASES.path(self.site.namespaces[0])))
        known = len(calls)
        if self.setup.command:
            deployment.start(replica)
        else:
            print(f"\nStart your controller with KUBECONFIG={self.kubeconfig}", flush=True)
        began = time.monotonic()
        while not any(call.sender == replica.line.sender for call in calls[known:]):
            self._check_start(replica, began, is_restart)
            time.sleep(0.02)
        if deployment.elects:
            self._await_candidacy(replica, began)
        while not self._has_settled_in() and not self.start_is_overdue(began):
            self.pause(0.02)
        replica.process.note_started()
        self._started = time.monotonic()

    def _await_candidacy(self, replica: Replica, began: float) -> None:
        """Waits until the replica is a candidate and the Lease has a holder.

        So the first replica to start leads, and a scenario knows its standby.
        """
        election = self.controller.election
        while not (election.terms and replica.name in election.candidates):
            if not election.terms and ((death := replica.process.death()) or self.start_is_overdue(began)):
                refused = [call for call in self.gateway.calls if call.refusal and call.status != 404]
                hint = f"; its last refused request was {refused[-1]}" if refused else ""
                raise SuiteError(
                    f"the controller {f'{death} and ' if death else ''}took no Lease; leaderElection "
                    f"must turn election on, with the Lease in {{namespace}}{hint}"
                )
            if self.start_is_overdue(began):
                return
            if election.terms:
                self.check_controller()
            time.sleep(0.02)

    def _check_start(self, replica: Replica, began: float, is_restart: bool) -> None:
        """Raises if the replica has died, or been silent too long, before its first request.

        At a restart the command has worked once, so the controller is to blame and not the set-up.
        """
        silence = f"sent no request in {self.setup.limits.start:g} s"
        if death := replica.process.death():
            if is_restart:
                raise ControllerFailure(f"the controller {death} when it was started again")
            replica.process.stop()
            raise SuiteError(f"the controller {death} before its first request")
        if self.start_is_overdue(began):
            if is_restart:
                self.check_suite()
                raise ControllerFailure(f"the controller {silence} when it was started again")
            raise SuiteError(f"the controller {silence}; does it read {{kubeconfig}}?")

    def start_is_overdue(self, began: float) -> bool:
        excess = time.monotonic() - began - self.setup.limits.start
        return excess > 0 and excess > self.starved()

    def _has_settled_in(self) -> bool:
        """Whether the controller has opened its watches, or has fallen silent, as one that polls does."""
        if all(map(self.gateway.watches.is_open, self._watched)):
            return True
        silent = time.monotonic() - self.gateway.calls[-1].at > self.setup.limits.quiet
        return silent and not self.controller_busy()

    def stop_controller(self, grace: float = 0) -> None:
        self.controller.stop(grace)
        self.loop.run(self.gateway.drain())

    def pause(self, seconds: float) -> None:
        """Waits until an object changes, for `seconds` at most. Raises if suite or controller has broken."""
        self.recorder.changed.wait(seconds)
        self.recorder.changed.clear()
        self.check_suite()
        self.check_controller()

    def wait_until(self, seen: Callable[[], bool]) -> None:
        """Waits for something that the cluster owes the suite, whatever the controller does."""
        deadline = time.monotonic() + self.setup.limits.deadline
        while not seen() and not self.history_is_closed:
            if time.monotonic() > deadline:
                raise SuiteError("the cluster's watch did not show a write of the suite")
            self.pause(0.05)

    def check_suite(self) -> None:
        self.recorder.check()
        if self.site.pods.failure:
            raise SuiteError(f"the simulated nodes broke: {self.site.pods.failure}")
        if self.gateway.broken:
            raise SuiteError(self.gateway.broken)
        if (seconds := self.controller.lease_duration) > _LONGEST_LEASE:
            raise SuiteError(f"the Lease lasts {seconds:g} s; shorten it to {_LONGEST_LEASE} s at most")
        if identity := self.controller.election.shared_identity:
            raise SuiteError(
                f"both replicas call themselves {identity!r} in the Lease; "
                "tell them apart with {replica} in leaderElection's args or env"
            )

    def check_controller(self) -> None:
        if flood := self.gateway.flood:
            raise ControllerFailure(f"the controller {flood}")
        for replica in self.controller.replicas:
            death = replica.process.death()
            if death and not self.controller.may_exit(replica):
                self._doubt_lapse(replica)
                raise ControllerFailure(f"the controller {death}")
            if (death or replica.process.killed) and not (replica.is_away or self.stays_down):
                self.start_replica(replica)

    def _doubt_lapse(self, replica: Replica) -> None:
        """Raises CutShort if a busy machine kept this leader from renewing its Lease: its exit was right."""
        election = self.controller.election
        if election.leader != replica.name:
            return
        term = election.terms[-1]
        if min(time.monotonic() - term.renewed, self.starved_with_suite()) > term.duration / 2:
            raise CutShort("the machine was too busy for the leader to renew its Lease; lower --jobs")

    def pruned_fields(self) -> list[str]:
        """The fields of custom resources that the cluster pruned from the writes of suite and controller."""
        of_calls = ((call.target, field) for call in self.gateway.calls for field in call.pruned)
        found = {
            f"{field} of {target.plural}"
            for target, field in (*self.site.client.pruned, *of_calls)
            # A Go client writes an empty creationTimestamp into every template.
            if target and "." in target.group and not field.endswith("creationTimestamp")
        }
        return sorted(found)

    def catch_up(self) -> None:
        """Makes one round trip through the event loop and the cluster, so that queued work gets its turn."""
        self.loop.run(self.site.client.get(NAMESPACES, "", self.site.namespaces[0]))

    def controller_busy(self) -> bool:
        return bool(self.gateway.in_flight) or self.controller_runnable()

    def controller_runnable(self) -> bool:
        return any(map(load.is_runnable, self.controller.ancestors))

    def starved(self) -> float:
        """How long the controller has waited for a core."""
        return max(map(load.seconds_starved, self.controller.ancestors), default=0.0)

    def starved_with_suite(self) -> float:
        return self.starved() + load.seconds_starved(os.getpid(), descendants=False)

    def close_history(self) -> list[Change]:
        self.controller.dismiss()
        self.loop.run(self.gateway.drain())
        self.history_is_closed = True
        self.loop.run(self.recorder.close(self.gateway.calls))
        return self.closed_history()

    def closed_history(self) -> list[Change]:
        history = self.recorder.history()
        assign_blame(history, self.gateway.calls, self.own_versions)
        return history


@contextlib.contextmanager
def open_rig(setup: Setup, adapters: Sequence[Adapter], namespaces: int = 1) -> Iterator[Rig]:
    with contextlib.ExitStack() as stack:
        yield Rig(setup, adapters, namespaces, stack)


def _recorded(adapters: Sequence[Adapter], crds: Sequence[Obj]) -> dict[Resource, Obj]:
    """The kinds to record, each with a manifest.

    An optional kind without a CRD is left out: an older implementation may lack it, and it cannot then be
    watched.
    """
    installed = {objects.name(crd) for crd in crds}
    return {
        resource: adapter.manifest(resource)
        for adapter in adapters
        for resource in (PODS, *adapter.nouns.values())
        if resource.built_in or f"{resource.plural}.{resource.group}" in installed
    }
