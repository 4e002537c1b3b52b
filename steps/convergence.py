"""Steps on the end state that every scenario should reach, whatever happened in it."""

from sandbox_conformance.apis import strangers
from sandbox_conformance.apis.goals import first_shortfall
from sandbox_conformance.apis.leaks import Leaks
from sandbox_conformance.kube import objects
from sandbox_conformance.step_kit import (
    PODS,
    Eventually,
    NeverInSpan,
    Silence,
    State,
    Steps,
    Then,
    World,
)

steps = Steps()


@steps.then("every object reaches its desired state")
def desired_state(world: World) -> Then:
    """The desired state is what core and the scenario's own features promise. `spec` lists the goals."""
    others = strangers.Strangers(list(world.adapter.kinds.values()), world.requests, world.is_own_write)
    goals, judges_marks = world.adapter.goals, strangers.FEATURE in world.features

    def check(state: State, _: object) -> str | None:
        if judges_marks and (observed := others.first_wrong(state)):
            return observed
        excused = others.hindered(state)
        subjects = (objects.uid(obj) for goal in goals for obj in state.all(goal.resource))
        if excused and not judges_marks and excused.issuperset(subjects):
            world.doubt("there is nothing to judge: the stranger is in the way of every object")
        return first_shortfall(state, goals, world.features, excused)

    return Eventually(world.scene, check)


@steps.then("nothing is leaked")
def no_leak(world: World) -> Then:
    """The controlling owners of each object that the controller created lead to one of the scenario's."""
    kinds = (PODS, *world.adapter.nouns.values())
    scene = set(map(objects.uid, world.scene))
    leaks = Leaks(kinds, world.requests, scene, world.is_own_write, world.adapter.bound_to)
    return Eventually(world.scene, lambda state, _: leaks.first(state))


@steps.then("the controller stops writing")
def stops_writing(world: World) -> Then:
    """The silence must last as long as a "never" is watched. Events and leases do not count."""
    silence = Silence(world.limits, world.requests, lambda: world.controller_started)
    return NeverInSpan(world.scene, silence.observe, silence.until)
