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
from .controller import Command, Controller
from .loop import Loop
from .setup import Setup

T = TypeVar("T")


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
        self.site = self.enter(open_site(setup.cluster, setup.crds, namespaces=namespaces, tidy=tidy))
        self.gateway = Gateway(self.site.transport, self.site.namespaces, setup.rules, setup.request_delay)
        self.stand_ins = {
            subresource: each
            for adapter in adapters
            for subresource, each in adapter.stand_ins(self.site.client, self.site.pods).items()
        }
        self.gateway.handlers.update({("pods", name): each.answer for name, each in self.stand_ins.items()})
        self.recorder = Recorder(self.site.client, self.site.namespaces, _recorded(adapters, setup.crds))
        stack.callback(self.loop.call, self.recorder.stop)
        self.loop.run(self.recorder.start())

        endpoint = self.enter(listen(self.gateway))
        home = Path(
            stack.enter_context(tempfile.TemporaryDirectory(dir=setup.scratch, ignore_cleanup_errors=True))
        )
        self.controller = Controller(setup.command or Command(()), endpoint, home, self.site.namespaces[0])
        stack.callback(self.controller.stop)

        self.controller_started = self.began
        """When it last became ready to work."""
        self.stays_down = False
        """A controller that a fault kills is not started again while this is set."""
        self.own_versions: set[int] = set()
        """The versions that the suite's own writes made."""
        self.history_is_closed = False
        self._nouns = {kind for adapter in adapters for kind in adapter.nouns.values()}
        self._state = State(self.record)
        self._applied = 0

    def enter(self, context: AbstractAsyncContextManager[T]) -> T:
        """Enters it on the loop, until the scenario ends."""
        return self.loop.enter(self._stack, context)

    @property
    def kubeconfig(self) -> Path:
        """That of the controller's latest start."""
        return self.controller.kubeconfig

    @property
    def state(self) -> State:
        """All that the recorder has seen so far."""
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
        """From the start, however late this is called. A kind of the API that has no CRD has no objects."""
        if resource not in self.recorder.resources and resource not in self._nouns:
            self.loop.run(self.recorder.add(resource, self.gateway.calls))
        return self.state

    @property
    def controller_is_up(self) -> bool:
        """One that is attached by hand is taken on trust."""
        return not self.setup.command or (self.controller.pid is not None and not self.controller.killed)

    def start_controller(self) -> None:
        """Starts it anew, and waits until it is watching."""
        if self.gateway.calls:
            self.stop_controller()
            # Or a controller that elects a leader would wait for its predecessor's lease to run out.
            self.loop.run(self.site.client.request("DELETE", LEASES.path(self.site.namespaces[0])))
        known = len(self.gateway.calls)
        if self.setup.command:
            self.controller.start()
        else:
            print(f"\nStart your controller with KUBECONFIG={self.kubeconfig}", flush=True)
        began = time.monotonic()
        while len(self.gateway.calls) == known:
            self._check_start(began, is_restart=known > 0)
            time.sleep(0.02)
        while not self._has_settled_in() and not self.start_is_overdue(began):
            self.pause(0.02)
        self.controller.note_started()
        self.controller_started = time.monotonic()

    def _check_start(self, began: float, is_restart: bool) -> None:
        """A command that has worked once is not to blame, so then the controller is."""
        silence = f"sent no request in {self.setup.limits.start:g} s"
        if death := self.controller.death():
            if is_restart:
                raise ControllerFailure(f"the controller {death} when it was started again")
            self.controller.stop()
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
        """A controller that polls opens no watch, so falling silent counts too."""
        if all(map(self.gateway.watches.is_open, self._watched)):
            return True
        silent = time.monotonic() - self.gateway.calls[-1].at > self.setup.limits.quiet
        return silent and not self.controller_busy()

    def stop_controller(self) -> None:
        self.controller.stop()
        self.loop.run(self.gateway.drain())

    def pause(self, seconds: float) -> None:
        """Waits that long at most, or until an object changes. Raises if anything has broken."""
        self.recorder.changed.wait(seconds)
        self.recorder.changed.clear()
        self.check_suite()
        self.check_controller()

    def wait_until(self, seen: Callable[[], bool]) -> None:
        """For what the cluster owes us, whatever the controller does."""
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

    def check_controller(self) -> None:
        if death := self.controller.death():
            raise ControllerFailure(f"the controller {death}")
        if flood := self.gateway.flood:
            raise ControllerFailure(f"the controller {flood}")
        if self.controller.killed and not self.stays_down:
            self.start_controller()

    def pruned_fields(self) -> list[str]:
        """What the cluster dropped from the writes of suite and controller."""
        of_calls = ((call.target, field) for call in self.gateway.calls for field in call.pruned)
        found = {
            f"{field} of {target.plural}"
            for target, field in (*self.site.client.pruned, *of_calls)
            # A Go client writes an empty creationTimestamp into every template.
            if target and "." in target.group and not field.endswith("creationTimestamp")
        }
        return sorted(found)

    def catch_up(self) -> None:
        """One round trip through the loop and the cluster."""
        self.loop.run(self.site.client.get(NAMESPACES, "", self.site.namespaces[0]))

    def controller_busy(self) -> bool:
        return bool(self.gateway.in_flight) or self.controller_runnable()

    def controller_runnable(self) -> bool:
        return self.controller.ancestor is not None and load.is_runnable(self.controller.ancestor)

    def starved(self) -> float:
        """How long the controller has waited for a core."""
        return load.seconds_starved(self.controller.ancestor) if self.controller.ancestor else 0.0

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
    """An older implementation may lack an optional kind, which then cannot be watched."""
    installed = {objects.name(crd) for crd in crds}
    return {
        resource: adapter.manifest(resource)
        for adapter in adapters
        for resource in (PODS, *adapter.nouns.values())
        if resource.built_in or f"{resource.plural}.{resource.group}" in installed
    }
