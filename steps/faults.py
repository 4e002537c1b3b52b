"""Steps that disturb the controller: its writes and its watches."""

import math
import sys
from dataclasses import replace

from sandbox_conformance.gateway import Call, Fault, admission
from sandbox_conformance.history import key_of
from sandbox_conformance.step_kit import (
    LAST_FAULT,
    NEVER_FIRED,
    Blamed,
    Choice,
    Chosen,
    Found,
    NeverInSpan,
    Past,
    Ref,
    Resource,
    State,
    Steps,
    Then,
    World,
    WritesRef,
    accepts,
)

steps = Steps()

FAULT = Choice("fault")
TROUBLE = Choice("trouble")
END = Choice("stop")


def aimed(world: World, writes: WritesRef) -> WritesRef:
    """The writes, narrowed to the objects that their target names now."""
    if not (target := writes.target):
        return writes
    keys = [world.key(target)] if isinstance(target, Ref) else map(key_of, world.select(target))
    narrowed = replace(writes.make(), resource=target.resource, keys=frozenset(keys))
    return replace(writes, make=lambda: narrowed)


def _can_meet(writes: WritesRef, fault: Chosen) -> None:
    if fault.wording.function in (over_quota, namespace_ends) and writes.make().does not in (None, "create"):
        raise ValueError("only a write that creates something can be refused so")


def _creates(writes: WritesRef) -> WritesRef:
    return replace(writes, make=lambda: replace(writes.make(), does="create"))


@steps.when("{writes} is/are {fault}")
@accepts(_can_meet)
def disturb_writes(world: World, writes: WritesRef, fault: Chosen) -> None:
    """The fault stands until the faults stop."""
    fault(world, writes=aimed(world, writes))


@FAULT.wording("refused with {refusal}")
def refuse(world: World, code: int, *, writes: WritesRef) -> None:
    world.faults.refuse(writes, code)


@FAULT.wording("refused by a quota")
def over_quota(world: World, *, writes: WritesRef) -> None:
    """The refusal is a 403, and hits only creates."""
    world.faults.deny(_creates(writes), admission.by_quota)


@FAULT.wording("refused by a terminating namespace")
def namespace_ends(world: World, *, writes: WritesRef) -> None:
    """The refusal is a 403 with the cause NamespaceTerminating. It hits only creates; nothing is deleted."""
    world.faults.deny(_creates(writes), admission.by_terminating_namespace)


@FAULT.wording("refused by a webhook")
def against_policy(world: World, *, writes: WritesRef) -> None:
    """The refusal is a 400."""
    world.faults.deny(writes, admission.by_webhook)


@FAULT.wording("applied but unanswered")
def lose_reply(world: World, *, writes: WritesRef) -> None:
    """The connection drops in place of the reply."""
    world.faults.lose_reply(writes)


@FAULT.wording("held back")
def hold_back(world: World, *, writes: WritesRef) -> None:
    """It reaches the API server when the faults stop."""
    world.faults.hold_back(writes)


@steps.when("the controller's watch of {kind} {trouble}")
def disturb_watch(world: World, resource: Resource, trouble: Chosen) -> None:
    trouble(world, resource=resource)


@TROUBLE.wording("is held back")
def hold_watch(world: World, *, resource: Resource) -> None:
    """Its events arrive when the faults stop."""
    world.faults.hold_watch(resource)


@TROUBLE.wording("is held back from {writes} on")
def hold_watch_from(world: World, writes: WritesRef, *, resource: Resource) -> None:
    """The event of that write is held back too."""
    world.faults.hold_watch(resource, beginning=aimed(world, writes))


@TROUBLE.wording("is cut")
def cut_watch(world: World, *, resource: Resource) -> None:
    """Events that were held back are dropped. The controller can resume where it was."""
    world.faults.cut_watch(resource, expire=False)


@TROUBLE.wording("expires")
def expire_watch(world: World, *, resource: Resource) -> None:
    """Events that were held back are dropped, and 410 tells the controller to list again."""
    world.faults.cut_watch(resource, expire=True)


@steps.when("the fault fires")
def fault_fires(world: World) -> None:
    """Waits for the last fault's first hit."""
    fault = world.last_fault
    world.wait_or_doubt(lambda state: None if fault.fired else f"{NEVER_FIRED}: {fault.description}")


@steps.when("the faults {stop}")
def end_faults(world: World, end: Chosen) -> None:
    end(world)


@END.wording("stop")
def stop_faults(world: World) -> None:
    world.faults.lift()


@END.wording("stop at the first refusal past {int} seconds")
def stop_faults_after(world: World, seconds: int) -> None:
    """The seconds count from the first refusal.

    The controller's longest back-off so far has then just begun.
    """
    fault = world.last_fault
    fault.lasts = seconds
    missed = f"no write came to be refused after {seconds} s"
    world.wait_or_doubt(lambda state: missed if fault.armed else None, patience=2.5 * seconds)
    stop_faults(world)


@steps.then("the fault fires at most {int} times in its first {int} seconds")
def attempts(world: World, most: int, seconds: int) -> Then:
    def check(past: Past, fault: Fault) -> str | None:
        hits = zip(fault.calls, fault.fired, strict=False)
        calls = [call for call, at in hits if at <= fault.fired[0] + seconds]
        return (
            Blamed(f"the controller made {len(calls)} attempts", calls[most]) if len(calls) > most else None
        )

    # Slow replies would pace the attempts, and so hide a controller that has no limit of its own.
    world.faults.answer_at_once()
    return NeverInSpan(
        LAST_FAULT, check, lambda state, fault: fault.fired[0] + seconds, may_starve=seconds / 2
    )


@steps.then("at most {int} writes are held back at once")
def writes_in_flight(world: World, most: int) -> Then:
    def until(state: State, fault: Fault) -> float:
        """When to stop observing. A slow controller is still sending long after the stimulus."""
        return min(fault.fired[-1], fault.fired[0] + world.limits.deadline) + world.limits.never

    def check(past: Past, fault: Fault) -> str | None:
        waiting: list[Call] = []
        for hit, at in zip(fault.calls, fault.fired, strict=False):
            # The successor of a write that timed out may arrive a moment before we see the hang-up.
            waiting = [call for call in (*waiting, hit) if (call.ended or math.inf) > at + world.limits.quiet]
            if len(waiting) > most:
                return Blamed(f"{len(waiting)} writes are in flight", hit)
        return None

    return NeverInSpan(LAST_FAULT, check, until, may_starve=world.limits.never, outlasts_work=True)


def _a_limit(amount: range, writes: WritesRef) -> None:
    if amount.start or not 0 < len(amount) < sys.maxsize:
        raise ValueError('write "no" or "at most" and a number')
    if writes.make().where:
        raise ValueError("only a fault can tell those writes from others; name a plain kind of write")


@steps.then("the controller sends {amount} write(s) to {target}")
@accepts(_a_limit)
def write_count(world: World, amount: range, writes: WritesRef) -> Then:
    """Refused writes count too."""
    counted = aimed(world, writes).make()

    def check(past: Past, _: object) -> str | None:
        calls = list(filter(counted.may_include, past.calls))
        return None if len(calls) in amount else Blamed(f"it sent {len(calls)}", calls[amount.stop - 1])

    if (kind := counted.resource) and counted.does != "create" and not writes.target:
        return NeverInSpan(Found(lambda state: state.all(kind), f"there was no {kind.kind.lower()}"), check)
    return NeverInSpan(writes.target if isinstance(writes.target, Ref) else world.scene, check)
