"""The gateway, which logs each request, confines it, applies faults to it and forwards it."""

import asyncio
import contextlib
import dataclasses
import functools
import time
import weakref
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from ..apiserver import UNSUPPORTED_HEADER
from ..kube.resources import Target, verb_of
from ..kube.transport import JSON, ApiError, Request, Response, Transport
from ..shapes import BYTES_FOR_A_POD, CALLS_FOR_A_POD
from . import effects, reviews
from .authorization import Authorization, Permissions
from .calls import Call
from .confinement import Confinement
from .faults import Action, Fault, Writes
from .rules import Rule
from .watches import EXPIRED, Watches, as_plain_watch, expired_watch

# Past any of these, the suite's own memory would be at stake.
MAX_CALLS = 100_000
MAX_WRITTEN_BYTES = 128 * 2**20
MAX_WATCHES = 256

T = TypeVar("T")
Handler = Callable[[Request, Target], Awaitable[Response]]
Trap = tuple[Fault, Writes, Action]


class Gateway:
    def __init__(
        self,
        cluster: Transport,
        namespaces: Sequence[str],
        rules: Sequence[Rule] | None = None,
        delay: float = 0,
        pods: int = 0,
    ) -> None:
        """Every request waits `delay` seconds before it is served. The bounds grow with a load's `pods`."""
        self._most_calls = MAX_CALLS + pods * CALLS_FOR_A_POD
        self._most_bytes = MAX_WRITTEN_BYTES + pods * BYTES_FOR_A_POD
        self._delay = delay
        self._delay_is_waived = False
        self._authorization = None if rules is None else Authorization(Permissions(rules, namespaces[0]))
        self._cluster = cluster
        self._confinement = Confinement(cluster, namespaces)
        self._traps: list[Trap] = []
        self._turns = weakref.WeakValueDictionary[Target, asyncio.Lock]()
        self._forwarding: set[asyncio.Task[Response]] = set()
        self.watches = Watches()
        self.calls: list[Call] = []
        self.faults: list[Fault] = []
        self.handlers: dict[tuple[str, str], Handler] = {}
        """Handlers, by plural and subresource, that answer what would need a real kubelet."""
        self.missing_permissions: set[str] = set()
        self.in_flight = 0
        """How many requests are being served. Those that a fault holds back do not count."""
        self.last_request = 0.0
        self._written_bytes = 0
        self.flood = ""
        """The bound that the controller exceeded, in words. From then on it is served nothing."""
        self.broken = ""
        """Why the suite, not the controller, failed to serve a request."""

    def inject(self, fault: Fault, writes: Writes, action: Action) -> None:
        self.faults.append(fault)
        self._traps.append((fault, writes, action))

    def fault_hit_since(self, moment: float) -> bool:
        """Whether a fault that is still armed has fired since `moment`."""
        return any(fault.armed and fault.fired and fault.fired[-1] > moment for fault in self.faults)

    def waive_delay(self) -> None:
        """Serves requests without the delay, until the faults are lifted."""
        self._delay_is_waived = True

    def lift_faults(self) -> None:
        self._delay_is_waived = False
        for fault in self.faults:
            fault.lifted.set()
        self.watches.stir()

    async def drain(self) -> None:
        """Waits for the requests that the cluster already has, whose sender may be dead."""
        if self._forwarding:
            await asyncio.wait(self._forwarding)

    async def send(self, request: Request, sender: str = "") -> Response:
        self.flood = self.flood or self._excess()
        if self.flood:
            raise ConnectionResetError
        request = as_plain_watch(request)
        target = Target.parse(request.path)
        verb = verb_of(request, target) if target else request.method.lower()
        if target and target.subresource == "exec":
            verb = "create"  # over WebSocket it is a GET
        call = Call.begin(time.monotonic(), verb, target, request)
        call.sender = sender
        self.calls.append(call)
        try:
            if self._delay and not self._delay_is_waived:
                await self._counted(call, asyncio.sleep(self._delay))
            self._confinement.check(verb, target, request.method)
            response = await self._serve(
                call, dataclasses.replace(request, accept=_json_only(request.accept))
            )
        except ApiError as refusal:
            response = refusal.response()
        except ConnectionError:
            raise
        except Exception as error:
            self.broken = f"the gateway broke on {call.verb} {call.path}: {error!r}"
            raise ConnectionResetError from error
        finally:
            call.ended = time.monotonic()
        if call.status is None:
            call.note_reply(response)
        return response

    def _excess(self) -> str:
        if len(self.calls) >= self._most_calls:
            return f"sent {self._most_calls:,} requests"
        if self._written_bytes > self._most_bytes:
            return f"wrote {self._most_bytes >> 20} MiB of object versions"
        return f"has over {MAX_WATCHES} watches open" if len(self.watches) > MAX_WATCHES else ""

    async def _serve(self, call: Call, request: Request) -> Response:
        target = call.target
        if authorization := self._authorization:
            if missing := await authorization.missing(call, request, self._asking_for(call)):
                self.missing_permissions.add(str(missing))
                raise ApiError(403, "Forbidden", authorization.explain(missing))
            if target and reviews.is_about_self(call.verb, target):
                return reviews.answer(authorization.permissions, request, target)
        if target and (handler := self.handlers.get((target.plural, target.subresource))):
            return await self._counted(call, handler(request, target))
        if target and call.verb in ("list", "watch"):
            return await self._read_collection(call, request, target)
        return await self._pass_traps(call, request, tuple(self._traps))

    async def _read_collection(self, call: Call, request: Request, target: Target) -> Response:
        request, needs_filter = await self._confinement.narrow(request, target)
        if await self._counted(call, self.watches.compaction.refuses(call, request, self._ask_cluster)):
            return Response(200, stream=expired_watch()) if call.verb == "watch" else EXPIRED.response()
        response = await self._forward(call, request)
        if response.stream:
            shows = self._confinement.shows if needs_filter else None
            return dataclasses.replace(response, stream=self.watches.relay(target, response.stream, shows))
        return self._confinement.filter_list(response) if needs_filter else response

    async def _pass_traps(self, call: Call, request: Request, traps: Sequence[Trap]) -> Response:
        """Applies the first fault that matches the request, or else forwards the request.

        A write that one fault lets through goes on to meet those that were injected later.
        """
        needs_preview = any(fault.armed and writes.needs_preview(call) for fault, writes, _ in traps)
        async with self._turn(call) if needs_preview else contextlib.nullcontext():
            effect = await effects.preview(self._asking_for(call), call, request) if needs_preview else None
            if (index := _first_hit(traps, call, effect)) is None:
                return await self._forward(call, request)
        fault, _, action = traps[index]
        fault.fire(call)
        return await action(fault, functools.partial(self._pass_traps, call, request, traps[index + 1 :]))

    def _turn(self, call: Call) -> asyncio.Lock:
        """The lock that makes previewed writes to one object take turns.

        Two writes that were dry-run on the same version of an object would both seem to change it.
        """
        assert call.target
        return self._turns.setdefault(dataclasses.replace(call.target, subresource=""), asyncio.Lock())

    def _asking_for(self, call: Call) -> effects.Ask:
        """A sender for the gateway's own requests about `call`, which counts as in flight meanwhile."""
        return lambda request: self._counted(call, self._ask_cluster(request))

    async def _forward(self, call: Call, request: Request) -> Response:
        async def exchange() -> Response:
            response = await self._counted(call, self._ask_cluster(request))
            call.note_reply(response)
            await effects.note_creation(self._asking_for(call), call, response)
            self._written_bytes += len(response.body) if call.version else 0
            return response

        if not call.is_write:
            return await exchange()
        # A write goes through, and is logged, even if its sender dies meanwhile.
        task = asyncio.create_task(exchange())
        self._forwarding.add(task)
        task.add_done_callback(self._forwarding.discard)
        return await asyncio.shield(task)

    async def _ask_cluster(self, request: Request) -> Response:
        try:
            response = await self._cluster.send(request)
        except ConnectionError as error:
            self.broken = f"the cluster did not answer {request.method} {request.path}: {error}"
            raise
        if UNSUPPORTED_HEADER in response.headers:
            self.broken = ApiError.from_response(response).message
        return response

    async def _counted(self, call: Call, work: Awaitable[T]) -> T:
        if call.is_chatter:
            return await work
        self.in_flight += 1
        try:
            return await work
        finally:
            self.in_flight -= 1
            self.last_request = time.monotonic()


def _first_hit(traps: Sequence[Trap], call: Call, effect: effects.Effect | None) -> int | None:
    """The index of the first trap that hits the write. Each earlier match uses up one of its `skip`."""
    for index, (fault, writes, _) in enumerate(traps):
        if not fault.armed or not writes.may_include(call):
            continue
        if writes.where and not (effect and writes.where(*effect)):
            continue
        if not fault.skip:
            return index
        fault.skip -= 1
    return None


def _json_only(accept: str) -> str:
    """An Accept header cut down to JSON, which every client takes and the gateway has to read."""
    return ",".join(kind for kind in accept.split(",") if kind.strip().startswith(JSON)) or JSON
