"""The path of one request: log, confine, inject, forward."""

import asyncio
import dataclasses
import functools
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from ..apiserver import UNSUPPORTED_HEADER
from ..kube.resources import Target, verb_of
from ..kube.transport import JSON, ApiError, Obj, Request, Response, Transport
from .calls import Call
from .confinement import Confinement
from .faults import Action, Fault, Writes
from .roles import Rule, missing_permission
from .watches import EXPIRED, Watches, expired_watch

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
    ) -> None:
        """Every request waits `delay` seconds before it is served."""
        self._delay = delay
        self._delay_is_waived = False
        self._rules = rules
        self._cluster = cluster
        self._confinement = Confinement(cluster, namespaces)
        self._traps: list[Trap] = []
        self._forwarding: set[asyncio.Task[Response]] = set()
        self.watches = Watches()
        self.calls: list[Call] = []
        self.faults: list[Fault] = []
        self.handlers: dict[tuple[str, str], Handler] = {}
        """Answers in the cluster's place, by plural and subresource: for what needs a real kubelet."""
        self.missing_permissions: set[str] = set()
        self.in_flight = 0
        """Requests that are on their way. Those that a fault keeps are not."""
        self.last_request = 0.0
        self._written_bytes = 0
        self.flood = ""
        """What the controller did too much of. From then on it is served nothing."""
        self.broken = ""
        """Why the suite, not the controller, failed to serve a request."""

    def inject(self, fault: Fault, writes: Writes, action: Action) -> None:
        self.faults.append(fault)
        self._traps.append((fault, writes, action))

    def fault_hit_since(self, moment: float) -> bool:
        """Whether a fault that still stands has fired since then."""
        return any(fault.armed and fault.fired and fault.fired[-1] > moment for fault in self.faults)

    def waive_delay(self) -> None:
        """Until the faults are lifted."""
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
        if len(self.calls) >= MAX_CALLS:
            return f"sent {MAX_CALLS:,} requests"
        if self._written_bytes > MAX_WRITTEN_BYTES:
            return f"wrote {MAX_WRITTEN_BYTES >> 20} MiB of object versions"
        return f"has over {MAX_WATCHES} watches open" if len(self.watches) > MAX_WATCHES else ""

    async def _serve(self, call: Call, request: Request) -> Response:
        target = call.target
        if (
            target
            and self._rules is not None
            and (missing := missing_permission(self._rules, call.verb, target))
        ):
            self.missing_permissions.add(missing)
            raise ApiError(403, "Forbidden", f"the controller's roles do not allow it to {missing}")
        if target and (handler := self.handlers.get((target.plural, target.subresource))):
            return await self._counted(call, handler(request, target))
        if target and call.verb in ("list", "watch"):
            return await self._read_collection(call, request, target)
        return await self._pass_traps(call, request, [] if "dryRun" in request.query else self._traps)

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
        """A write that one fault lets through goes on to meet those that were injected later."""
        traps = [trap for trap in traps if trap[0].armed and trap[1].may_include(call)]
        effect = None
        if any(writes.where for _, writes, _ in traps):
            effect = await self._counted(call, self._preview(request))
        for passed, (fault, writes, action) in enumerate(traps, 1):
            if not fault.armed or (writes.where and not (effect and writes.where(*effect))):
                continue
            if fault.skip:
                fault.skip -= 1
                continue
            fault.fire(call)
            return await action(fault, functools.partial(self._pass_traps, call, request, traps[passed:]))
        return await self._forward(call, request)

    async def _preview(self, request: Request) -> tuple[Obj, Obj] | None:
        """The object before and after the write, or None if the write would be refused."""
        before = await self._ask_cluster(Request("GET", request.path))
        dry_run = dataclasses.replace(request, query={**request.query, "dryRun": "All"}, accept=JSON)
        after = await self._ask_cluster(dry_run)
        return (before.json(), after.json()) if before.ok and after.ok else None

    async def _forward(self, call: Call, request: Request) -> Response:
        async def exchange() -> Response:
            response = await self._counted(call, self._ask_cluster(request))
            call.note_reply(response, dry_run="dryRun" in request.query)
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


def _json_only(accept: str) -> str:
    """Every client takes JSON replies, and the gateway has to read them."""
    return ",".join(kind for kind in accept.split(",") if kind.strip().startswith(JSON)) or JSON
