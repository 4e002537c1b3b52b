"""Steps on two replicas of the controller, of which one leads."""

import time

from sandbox_conformance.step_kit import (
    Choice,
    Chosen,
    Eventually,
    NeverInSpan,
    Past,
    Steps,
    Then,
    World,
    WritesRef,
)

from .faults import aimed

steps = Steps()

MISHAP = Choice("mishap")
CONDUCT = Choice("conduct")


@steps.when("the (old )leader {mishap}")
def disturb_leader(world: World, mishap: Chosen) -> None:
    """For @feature:failover. The leader stays away until it is told to come back."""
    mishap(world)


@MISHAP.wording("is killed")
def kill(world: World) -> None:
    world.failover.kill()


@MISHAP.wording("is shut down")
def shut_down(world: World) -> None:
    """It gets SIGTERM."""
    world.failover.shut_down()


@MISHAP.wording("is cut off")
def cut_off(world: World) -> None:
    """It runs on. Its requests and its watches hang."""
    world.failover.cut_off(freeze=False)


@MISHAP.wording("is frozen")
def freeze(world: World) -> None:
    """It gets SIGSTOP."""
    world.failover.cut_off(freeze=True)


@MISHAP.wording("is frozen just before {writes}")
def freeze_at(world: World, writes: WritesRef) -> None:
    """That write reaches the API server when the leader comes back."""
    world.faults.strand(aimed(world, writes), world.failover.cutter(freeze=True))


@MISHAP.wording("comes back")
def come_back(world: World) -> None:
    """Its process is started again if it has ended, and whenever it ends from now on."""
    world.failover.bring_back()


@MISHAP.wording("has had time to step down")
def step_down(world: World) -> None:
    """Waits until the old leader has exited, and for the Lease's duration at most."""
    world.failover.await_stepping_down()


@steps.then("the standby {conduct}")
def judge_standby(world: World, conduct: Chosen) -> Then:
    """For @feature:failover."""
    then: Then = conduct(world)
    return then


@CONDUCT.wording("takes over")
def takes_over(world: World) -> Then:
    """Not before the Lease has run out or been given up. A restarted replica may do so in its place."""
    standby = world.failover.standby
    return Eventually(world.scene, lambda *_: standby.why_no_takeover(released=False))


@CONDUCT.wording("takes over at once")
def takes_over_at_once(world: World) -> Then:
    """The leader has given the Lease up, so it need not run out."""
    standby = world.failover.standby
    return Eventually(world.scene, lambda *_: standby.why_no_takeover(released=True))


@CONDUCT.wording("never takes over")
def never_takes_over(world: World) -> Then:
    """Judged from the scenario's start, for the Lease's duration and then as long as any "never".

    Nor may it try: a write that lost a race with the leader's next renewal counts.
    """
    standby = world.failover.standby
    end = time.monotonic() + standby.lease_duration + world.limits.never

    def check(past: Past, _: object) -> str | None:
        if (observed := standby.takeover(past)) and standby.leader_was_starved:
            world.doubt(f"{observed}, but the machine was busy")
            observed = None
        return observed or standby.early_bid(past)

    return NeverInSpan(world.scene, check, lambda *_: standby.watch_until(end))


@CONDUCT.wording("writes nothing but its Lease")
def writes_nothing(world: World) -> Then:
    """Judged from the scenario's start. Nor may it take the Lease early. Events do not count."""
    standby = world.failover.standby
    if not standby.is_running:
        world.doubt("no standby was running, so it could not have done otherwise")
    return NeverInSpan(world.scene, lambda past, _: standby.stray_write(past))
