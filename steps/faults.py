"""Steps that disturb the controller: its writes, its watches and its process."""

from sandbox_conformance.authoring import PODS, PodsRef, Ref, Resource, Steps, World
from sandbox_conformance.engine.expectations import Past, Unmet
from sandbox_conformance.engine.parameters import WritesRef
from sandbox_conformance.gateway import Fault, Writes, faults
from sandbox_conformance.kube import objects

steps = Steps()


@steps.when("{writes} is/are refused with {refusal}")
def refuse(world: World, writes: WritesRef, code: int) -> None:
    world.inject(writes, faults.refuse(code))


@steps.when("{pods} cannot be deleted")
def refuse_deletion(world: World, pods: PodsRef) -> None:
    """The controller's deletions of it are refused with 500, until the faults stop."""
    names = frozenset(objects.name(pod) for pod in world.select(pods))
    world.inject(WritesRef(lambda: Writes(PODS, "delete", names=names), 0, None), faults.refuse(500))


@steps.when("{object} cannot be written to")
def refuse_writes(world: World, ref: Ref) -> None:
    """All the controller's writes to it are refused with 500, until the faults stop."""
    names = frozenset([world.key(ref)[1]])
    world.inject(WritesRef(lambda: Writes(ref.resource, names=names), 0, None), faults.refuse(500))


@steps.when("{writes} is/are applied but unanswered")
def lose_reply(world: World, writes: WritesRef) -> None:
    """The connection drops in place of the reply."""
    world.inject(writes, faults.lose_reply)


@steps.when("{writes} is/are held back")
def hold_back(world: World, writes: WritesRef) -> None:
    """It reaches the API server when the faults stop."""
    world.inject(writes, faults.hold_back)


@steps.when("the controller is killed just before {writes}")
def kill_before(world: World, writes: WritesRef) -> None:
    """It is started again at once."""
    world.inject(writes, faults.crash(world.rig.controller.kill, after=False))


@steps.when("the controller is killed just after {writes}")
def kill_after(world: World, writes: WritesRef) -> None:
    """The write is applied. The controller is started again at once."""
    world.inject(writes, faults.crash(world.rig.controller.kill, after=True))


@steps.when("the controller stops just after {writes}")
def stop_after(world: World, writes: WritesRef) -> None:
    """The write is applied. The controller is killed, and stays down until it is told to start."""
    world.rig.stays_down = True
    kill_after(world, writes)


@steps.when("the controller's watch of {kind} is held back")
def hold_watch(world: World, resource: Resource) -> None:
    """Its events arrive when the faults stop."""
    world.disturb_watch(resource, world.rig.gateway.watches.hold)


@steps.when("the controller's watch of {kind} is held back from {writes} on")
def hold_watch_from(world: World, resource: Resource, writes: WritesRef) -> None:
    """Its events, that of the write among them, arrive when the faults stop."""
    hold = Fault(world.step_text)
    world.rig.gateway.faults.append(hold)
    world.inject(writes, faults.after(lambda: world.rig.gateway.watches.hold(resource, hold)))


@steps.when("the controller's watch of {kind} is cut")
def cut_watch(world: World, resource: Resource) -> None:
    """Events that were held back are dropped. The controller can resume where it was."""
    world.disturb_watch(
        resource, lambda kind, fault: world.rig.gateway.watches.cut(kind, fault, expire=False)
    )


@steps.when("the controller's watch of {kind} expires")
def expire_watch(world: World, resource: Resource) -> None:
    """Events that were held back are dropped, and 410 tells the controller to list again."""
    world.disturb_watch(resource, lambda kind, fault: world.rig.gateway.watches.cut(kind, fault, expire=True))


@steps.when("the fault fires")
def fault_fires(world: World) -> None:
    """Waits for the last fault's first hit."""
    fault = world.last_fault
    world.expect.wait_or_doubt(
        lambda state: None if fault.fired else f"the fault never fired: {fault.description}"
    )


@steps.when("the controller has had time to act")
def time_to_act(world: World) -> None:
    """Waits until all is at rest."""
    world.expect.rest()


@steps.when("the controller's timers have run out")
def timers_run_out(world: World) -> None:
    """So that a timer from the set-up cannot stand in for a missing watch."""
    world.expect.outlast_timers()


@steps.when("the faults stop")
def stop_faults(world: World) -> None:
    world.rig.loop.call(world.rig.gateway.lift_faults)


@steps.when("the faults stop at the first refusal past {int} seconds")
def stop_faults_after(world: World, seconds: int) -> None:
    """Counted from the first refusal. The controller's longest wait so far is then just beginning."""
    fault = world.last_fault
    fault.lasts = seconds
    missed = f"no write came to be refused after {seconds} s"
    world.expect.wait_or_doubt(lambda state: missed if fault.armed else None, patience=2.5 * seconds)
    stop_faults(world)


@steps.when("the controller stops")
def stop_controller(world: World) -> None:
    """With SIGKILL."""
    world.rig.check_controller()
    world.rig.stop_controller()


@steps.when("the controller (re)starts")
def restart_controller(world: World) -> None:
    """A controller that is running is killed first."""
    world.rig.check_controller()
    world.rig.stays_down = False
    world.rig.start_controller()


@steps.then("the fault fires at most {int} times in its first {int} seconds")
def attempts(world: World, most: int, seconds: int) -> None:
    fault = world.last_fault
    # Slow replies would pace the attempts, and so hide a controller that has no limit of its own.
    world.rig.gateway.delay = 0
    fault_fires(world)
    if fault.fired:
        world.expect.wait_until(fault.fired[0] + seconds)
    world.rig.gateway.delay = world.rig.setup.request_delay
    if fault.fired:
        calls = [
            call for call, at in zip(fault.calls, fault.fired, strict=False) if at <= fault.fired[0] + seconds
        ]
        if len(calls) > most:
            raise Unmet(f"the controller made {len(calls)} attempts", calls[most])
        world.expect.doubt_if_starved(
            seconds / 2, "the controller may have been too slow to make more attempts"
        )


@steps.then("at most {int} writes are held back at once")
def writes_in_flight(world: World, most: int) -> None:
    fault = world.last_fault
    fault_fires(world)
    # A slow controller is still sending long after the stimulus.
    limits, hits = world.rig.setup.limits, 0
    while hits < len(fault.fired) and fault.fired[-1] - fault.fired[0] < limits.deadline:
        hits = len(fault.fired)
        world.expect.wait_until(fault.fired[-1] + limits.never)
    waiting = [call for call in fault.calls if call.ended is None]
    if len(waiting) > most:
        raise Unmet(f"{len(waiting)} writes are in flight", waiting[most])


@steps.then("the controller writes to no pod")
def no_pod_writes(world: World) -> None:
    """It may still create and delete them."""

    def judge(past: Past) -> None:
        for call in past.calls:
            if call.target and call.target.plural == "pods" and call.verb in ("update", "patch"):
                raise Unmet(f"it wrote to pod {call.target.name}", call)

    world.expect.outlast_timers()
    world.expect.afterwards(judge)
