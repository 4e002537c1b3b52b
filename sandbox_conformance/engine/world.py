"""What a step can see and do."""

import asyncio
import time
from collections.abc import Callable, Collection, Coroutine, Iterable
from typing import Any, TypeVar

from ..apis import Adapter
from ..apis.pods import list_pods
from ..errors import SuiteError
from ..gateway import Fault
from ..gateway.faults import Action
from ..history import Key, State, key_of
from ..kube import objects
from ..kube.resources import PODS, Resource
from ..kube.transport import ApiError, Obj
from .expectations import Check, Expectations, Unmet
from .parameters import ORDINALS, PodsRef, Ref, WritesRef
from .rig import Rig
from .scenario import OTHER_NAMESPACE

T = TypeVar("T")

_WRITES_AT_ONCE = 16


class World:
    """`state`, `namespace`, `key`, `create`, `patch`, `delete`, `eventually` and `never` are public."""

    def __init__(self, rig: Rig, adapter: Adapter, features: Collection[str] = ()) -> None:
        self.rig = rig
        self.adapter = adapter
        self.features = features
        """Those that the scenario is tagged with."""
        self.expect = Expectations(rig)
        self.pods = rig.site.pods
        self.names: dict[str, str] = {}
        """Real names, where they differ from what the scenario calls an object."""
        self.step_text = ""
        self.those_pods: list[Obj] = []
        self.notes: dict[str, Any] = {}
        """For steps to remember things."""
        self.measurements: dict[str, list[float]] = {}
        """Samples in seconds, for the report."""

    @property
    def state(self) -> State:
        return self.rig.state

    @property
    def namespace(self) -> str:
        return self.rig.site.namespaces[0]

    def eventually(self, check: Check) -> None:
        self.expect.eventually(check)

    def never(self, check: Check) -> None:
        self.expect.never(check)

    def key(self, ref: Ref | str) -> Key:
        """The namespace and name of what the scenario calls so."""
        alias = ref if isinstance(ref, str) else ref.alias
        namespace = self.rig.site.namespaces[1 if alias.startswith(OTHER_NAMESPACE) else 0]
        return namespace, self.names.get(alias, alias.removeprefix(OTHER_NAMESPACE))

    def get(self, ref: Ref) -> Obj:
        if obj := self.state.get(ref.resource, self.key(ref)):
            return obj
        raise Unmet(f"{ref} does not exist")

    def eventually_of(self, ref: Ref, check: Callable[[State, Obj], str | None]) -> None:
        self.eventually(self.check_of(ref, check))

    def never_of(self, ref: Ref, check: Callable[[State, Obj], str | None]) -> None:
        """Judges the versions in which the object exists."""
        key = self.key(ref)
        self.last_seen(ref)
        self.never(lambda state: check(state, obj) if (obj := state.get(ref.resource, key)) else None)

    def last_seen(self, ref: Ref) -> Obj:
        """The object's latest version, even if it is gone."""
        for change in reversed(self.state.changes(ref.resource)):
            if key_of(change.obj) == self.key(ref):
                return change.obj
        raise Unmet(f"{ref} has never existed")

    def describe(self, ref: Ref, obj: Obj) -> str:
        return f"{ref} {self.adapter.describe(ref.resource, obj)}"

    def check_of(self, ref: Ref, check: Callable[[State, Obj], str | None]) -> Check:
        """A check of one object, which must exist."""
        key = self.key(ref)
        return lambda state: (
            check(state, obj) if (obj := state.get(ref.resource, key)) else f"{ref} does not exist"
        )

    def select(self, ref: PodsRef) -> list[Obj]:
        """The pods that a phrase names now. From here on they are "that pod" or "those pods"."""
        if ref.which == "that":
            if not self.those_pods:
                raise SuiteError('"that pod" must follow a step that names a pod')
        elif ref.which == "any":
            living = [pod for pod in self._candidates(self.state, ref) if not objects.pod_dead(pod)]
            self.those_pods = living[:1]
        elif ref.which == "affected":
            self.those_pods = self._affected_pods()
        else:
            self.expect.wait_for(lambda state: self._miss(ref, self._candidates(state, ref)))
            pods = self._candidates(self.state, ref)
            self.those_pods = (
                pods if ref.which == "every" else [pods[ORDINALS.get(ref.which, 0)]] if pods else []
            )
        return self.those_pods

    def create(self, resource: Resource, key: Key, obj: Obj) -> None:
        self.create_all(resource, {key: obj})

    def create_all(self, resource: Resource, batch: dict[Key, Obj]) -> None:
        client = self.rig.site.client
        self._write(
            resource,
            (
                client.create(
                    resource, namespace, {**obj, "metadata": {**obj.get("metadata", {}), "name": name}}
                )
                for (namespace, name), obj in batch.items()
            ),
        )

    def patch(self, resource: Resource, key: Key, patch: Obj, subresource: str = "") -> None:
        """A JSON merge patch."""
        self._write(resource, [self.rig.site.client.patch(resource, *key, patch, subresource=subresource)])

    def delete(self, resource: Resource, key: Key, **options: Any) -> None:
        obj = self.state.get(resource, key)
        reply = self._gather([self.rig.site.client.delete(resource, *key, **options)])[0]
        if "resourceVersion" in reply["metadata"] and not objects.terminating(obj):
            self.rig.own_versions.add(objects.version(reply))
        if obj:
            self.rig.wait_until(lambda: any(change.deletes for change in self.state.life(obj)))

    def on_pods(self, pods: Iterable[Obj], act: Callable[[Obj], Coroutine[Any, Any, object]]) -> None:
        """Calls a method of `self.pods` for each of them."""
        self._gather(act(self.state.current(pod) or pod) for pod in pods)
        self._see_all_pods()

    def treat_new_pods(self, **attributes: object) -> None:
        """Sets attributes of `self.pods`, for the pods that do not exist yet."""
        self.run(self.pods.catch_up())
        for name, value in attributes.items():
            setattr(self.pods, name, value)
        self._see_all_pods()

    def outwait(self, elders: Iterable[Obj]) -> None:
        """Until a new object would be younger than these. Creation times hold whole seconds."""
        born = max((objects.epoch(each["metadata"]["creationTimestamp"]) for each in elders), default=0)
        self.expect.wait_until(time.monotonic() + born + 1 - time.time())

    def inject(self, writes: WritesRef, action: Action) -> None:
        fault = Fault(self.step_text, skip=writes.skip, times=writes.times)
        self.rig.loop.call(lambda: self.rig.gateway.inject(fault, writes.make(), action))

    def disturb_watch(self, resource: Resource, disturb: Callable[[Resource, Fault], None]) -> None:
        fault = Fault(self.step_text)
        self.rig.gateway.faults.append(fault)
        self.rig.loop.call(lambda: disturb(resource, fault))

    @property
    def last_fault(self) -> Fault:
        if not self.rig.gateway.faults:
            raise SuiteError("this step must follow one that injects a fault")
        return self.rig.gateway.faults[-1]

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        return self.rig.loop.run(work)

    def _gather(self, work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
        async def limited(one: Coroutine[Any, Any, T], slots: asyncio.Semaphore) -> T:
            async with slots:
                return await one

        async def writes(pending: list[Coroutine[Any, Any, T]]) -> list[T]:
            slots = asyncio.Semaphore(_WRITES_AT_ONCE)
            return await asyncio.gather(*(limited(one, slots) for one in pending))

        try:
            return self.run(writes(list(work)))
        except ApiError as error:
            if error.code == 404 or error.reason == "AlreadyExists":
                raise Unmet(error.message) from None
            raise
        finally:
            self.expect.stimulus = time.monotonic()

    def _write(self, resource: Resource, work: Iterable[Coroutine[Any, Any, Obj]]) -> None:
        seen = self.rig.recorder.version
        replies = self._gather(work)
        # A write that changes nothing returns a version that someone else made.
        self.rig.own_versions.update(version for version in map(objects.version, replies) if version > seen)
        self._await_versions(resource, replies)

    def _await_versions(self, resource: Resource, replies: list[Obj]) -> None:
        """So that the next step sees what this one did."""
        if resource in self.rig.recorder.resources:
            self.rig.wait_until(lambda: all(map(self._has_seen, replies)))

    def _see_all_pods(self) -> None:
        for namespace in self.rig.site.namespaces:
            self._await_versions(PODS, self.run(self.rig.site.client.list(PODS, namespace))["items"])

    def _has_seen(self, obj: Obj) -> bool:
        life = self.state.life(obj)
        return bool(life) and (life[-1].after is None or life[-1].version >= objects.version(obj))

    def _candidates(self, state: State, ref: PodsRef) -> list[Obj]:
        if ref.idle:
            return self.adapter.idle_pods(state, self.key(ref.owner or "pool"))
        assert ref.owner
        return self.adapter.pods_of(state, ref.owner.resource, self.key(ref.owner))

    @staticmethod
    def _miss(ref: PodsRef, pods: list[Obj]) -> str | None:
        enough = len(pods) == 1 if ref.which == "the" else len(pods) > max(ORDINALS.get(ref.which, 0), 0)
        return (
            None
            if enough
            else f"the {'idle ' * ref.idle}pods of {ref.owner or 'the pool'} are: {list_pods(pods)}"
        )

    def _affected_pods(self) -> list[Obj]:
        targets = [call.target for fault in self.rig.gateway.faults for call in fault.calls if call.target]
        pods = [
            self.state.get(PODS, (target.namespace, target.name)) for target in targets if target.is_a(PODS)
        ]
        if pod := next(filter(None, pods), None):
            return [pod]
        raise Unmet("the controller has made no such write to a pod")
