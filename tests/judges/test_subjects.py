"""What a Then is about: when its phrase is bound, and that a Then about nothing is no pass."""

import pytest

from sandbox_conformance.apis.opensandbox.wire import POOLS, SANDBOXES
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import PODS
from sandbox_conformance.step_kit import LAST_FAULT, Eventually, Ever, Every, Never, NeverInSpan, PodsRef, Ref

from .histories import FAILED
from .stage import then, users, when

A = Ref("sandbox", SANDBOXES, "a")
TYPO = Ref("sandbox", SANDBOXES, "typo")


def fine(*_):
    return None


def replace_pod(stage):
    stage.history.remove(PODS, "p1", by="suite")
    stage.sandbox("p2")


def seen_by(stage, kind, subject, *before):
    """The outcome, and the names that the predicate was last given."""
    seen = []

    def look(state, pods):
        seen[:] = map(objects.name, pods)

    return stage.play(*before, then(lambda world: kind(subject, look))), seen


@pytest.mark.parametrize("which", ["the", "every", "any", "the first", "the last"])
def test_never_deleted_does_not_move_on_to_a_replacement(stage, which):
    stage.pool("p1", "p2")
    stage.sandbox("p1")
    assert (
        stage.play(when(lambda: replace_pod(stage)), f'Then {which} pod of sandbox "a" is never deleted')
        == "failed"
    )
    assert stage.failure["observed"] == "p1 is gone"


@pytest.mark.parametrize(("kind", "meant"), [(Never, ["p1"]), (NeverInSpan, ["p1"]), (Eventually, ["p2"])])
def test_only_a_never_goes_by_the_start_of_its_span(stage, kind, meant):
    stage.pool("p1", "p2")
    stage.sandbox("p1")
    assert seen_by(stage, kind, PodsRef("the", owner=A), when(lambda: replace_pod(stage))) == (
        "passed",
        meant,
    )


@pytest.mark.parametrize(("calls", "meant"), [("never", "p1"), ("Never", "p1"), ("eventually", "p2")])
def test_a_users_step_selects_as_its_check_means_it(stage, calls, meant):
    seen = []
    functions = {
        "never": lambda world, ref: seen.extend(world.select(ref)) or world.never(fine),
        "Never": lambda world, ref: seen.extend(world.select(ref)) or Never((), fine),
        "eventually": lambda world, ref: seen.extend(world.select(ref)) or world.eventually(fine),
    }
    stage.pool("p1", "p2")
    stage.sandbox("p1")
    assert (
        stage.play(when(lambda: replace_pod(stage)), then(functions[calls], PodsRef("the", owner=A)))
        == "passed"
    )
    assert list(map(objects.name, seen)) == [meant]


def is_there(pods):
    return lambda state: None if all(map(state.current, pods)) else "gone"


def hidden_never(world, ref):
    getattr(world, "".join("never"))(is_there(world.select(ref)))


def both(world, ref):
    pods = world.select(ref)
    world.eventually(is_there(pods))
    world.never(fine)


def both_of_the_pods(world, ref):
    pods = world.select(ref)
    return [Eventually((), is_there(pods)), Never((), is_there(pods))]


def asserts_too(world, ref):
    assert all(map(world.state.current, world.select(ref)))
    both(world, ref)


@pytest.mark.parametrize(
    ("function", "outcome"),
    [(hidden_never, "failed"), (both, "passed"), (both_of_the_pods, "failed"), (asserts_too, "inconclusive")],
)
@pytest.mark.parametrize("replaced", [True, False])
def test_a_step_that_selects_before_it_says_what_for(stage, function, outcome, replaced):
    calls = []
    stage.pool("p1", "p2")
    stage.sandbox("p1")
    step = then(lambda world, ref: calls.append(ref) or function(world, ref), PodsRef("the", owner=A))
    assert stage.play(when(lambda: replaced and replace_pod(stage)), step) == (
        outcome if replaced else "passed"
    )
    assert len(calls) == 1 + replaced


@pytest.mark.parametrize("which", ["first", "that"])
@pytest.mark.parametrize(("kind", "outcome"), [(Never, "failed"), (Eventually, "passed")])
def test_a_check_gets_its_pods_as_they_are_in_each_state(stage, kind, outcome, which):
    stage.pool("p1")
    stage.at(2, lambda: stage.history.put(PODS, "p1", FAILED))

    def check(state, pods):
        return "so" if objects.pod_dead(pods[0]) == (kind is Never) else None

    assert (
        stage.play("When we note an idle pod", then(lambda world: kind(PodsRef(which, True), check)))
        == outcome
    )


@pytest.mark.parametrize("step", ["never holds fewer than 1 pod", 'keeps the pod of sandbox "a"'])
def test_a_never_follows_its_object_when_that_goes(stage, step):
    stage.pool("p1")
    stage.sandbox("p1")
    assert (
        stage.play(when(lambda: stage.history.remove(SANDBOXES, "a", by="suite")), f'Then sandbox "a" {step}')
        == "failed"
    )


def test_that_pod_is_judged_from_its_creation(stage):
    stage.pool()
    assert (
        stage.play(
            when(lambda: stage.pool("p1")), "When we note an idle pod", "Then that pod is never deleted"
        )
        == "passed"
    )


def test_a_phrase_that_named_nothing_at_the_start_binds_all_that_it_comes_to_name(stage):
    stage.pool("p1", "p2", "p3")
    stage.at(3, lambda: stage.sandbox("p3"))
    grants = when(lambda: stage.sandbox("p1")), when(lambda: stage.sandbox("p2"))
    assert seen_by(stage, Never, PodsRef("the", owner=A), *grants) == ("passed", ["p1", "p2", "p3"])


def test_a_never_waits_for_its_pod(stage):
    stage.pool("p1")
    stage.sandbox()
    stage.at(8, lambda: stage.sandbox("p1"))
    assert seen_by(stage, Never, PodsRef("the", owner=A), when()) == ("passed", ["p1"])


@pytest.mark.parametrize(
    ("which", "now", "for_a_never"),
    [
        ("every", ["p1", "p2", "p3"], ["p1", "p2", "p3"]),
        ("first", ["p1"], ["p1"]),
        ("an", ["p1"], ["p1"]),
        ("second", ["p2"], ["p2"]),
        ("last", ["p3"], ["p3"]),
        ("any", ["p2"], ["p2", "p3"]),
        ("the", [], ["p1", "p2", "p3"]),
    ],
)
@pytest.mark.parametrize("kind", [Eventually, Never])
def test_what_each_word_selects(stage, kind, which, now, for_a_never):
    stage.pool("p1", "p2", "p3", "idle")
    stage.history.put(PODS, "p1", FAILED, by="kubelet")
    stage.sandbox("p1", "p2", "p3")
    meant = now if kind is Eventually else for_a_never
    assert seen_by(stage, kind, PodsRef(which, owner=A), when()) == ("passed" if meant else "failed", meant)
    assert meant or stage.failure["observed"].startswith('the pods of sandbox "a" are: p1 (failed), p2')


@pytest.mark.parametrize(("owner", "meant"), [(None, ["p2"]), (Ref("pool", POOLS, "b"), ["q1"])])
def test_idle_pods_are_of_the_default_pool_unless_one_is_named(stage, owner, meant):
    stage.pool("p1", "p2")
    stage.pool("q1", name="b")
    stage.sandbox("p1")
    assert seen_by(stage, Eventually, PodsRef("every", True, owner)) == ("passed", meant)


@pytest.mark.parametrize("kind", [Eventually, Never])
@pytest.mark.parametrize(
    "naming", ["When we note the second idle pod", "Then the second idle pod is never deleted"]
)
def test_that_pod_is_the_last_one_named(stage, kind, naming):
    stage.pool("p1", "p2")
    assert seen_by(stage, kind, PodsRef("that"), when(), naming) == ("passed", ["p2"])


def test_that_pod_needs_an_earlier_one(stage):
    assert stage.play("Then that pod is never deleted") == "error"
    assert "must follow a step that names a pod" in stage.message


@pytest.mark.parametrize("kind", [Eventually, Never])
@pytest.mark.parametrize("exists", [True, False])
def test_the_affected_pod_is_the_first_that_a_fault_hit(stage, kind, exists):
    stage.pool("o", "q", *["p"] * exists)
    fault = stage.fault()
    for resource, name in [(SANDBOXES, "o"), (PODS, "gone"), (PODS, "p"), (PODS, "q")][: 2 + 2 * exists]:
        fault.fire(stage.request(resource=resource, name=name))
    assert seen_by(stage, kind, PodsRef("affected")) == (("passed", ["p"]) if exists else ("failed", []))


@pytest.mark.parametrize(
    "step",
    [
        'any pod of sandbox "typo" goes away',
        'any pod of sandbox "typo" is never deleted',
        'the pod of sandbox "typo" goes away',
        'every idle pod of pool "typo" is never deleted',
        'sandbox "typo" goes away',
        'sandbox "typo" is never deleted',
        'sandbox "typo" holds 0 pods',
        'sandbox "typo" never holds more than 1 pod',
        'the controller writes to sandbox "typo" at most 3 times',
        'sandbox "other/a" is never deleted',
    ],
)
def test_what_the_scenario_never_made_is_neither_a_pass_nor_a_failure(stage, step):
    stage.pool("p1")
    stage.sandbox("p1")
    assert stage.play(f"Then {step}") == "inconclusive"
    assert "the scenario never made" in stage.message


@pytest.mark.parametrize(
    "step", ['any pod of sandbox "a" goes away', 'any pod of sandbox "a" is never deleted']
)
def test_a_phrase_that_selects_nothing_is_no_pass(stage, step):
    stage.sandbox()
    assert stage.play(f"Then {step}") == "inconclusive"
    assert stage.message == 'there is nothing to judge: sandbox "a" has no such pod'


def test_the_default_pool_must_have_been_made_too(stage):
    stage.sandbox()
    assert stage.play("Then an idle pod goes away") == "inconclusive"
    assert stage.message == "the scenario never made the pool"


def test_a_when_about_what_was_never_made_is_no_failure(stage):
    assert stage.play('When we note the pod of sandbox "typo"') == "inconclusive"
    assert stage.message == 'the scenario never made sandbox "typo"'


def test_any_pod_of_a_namesake_of_another_kind_is_no_stimulus(stage):
    stage.sandbox()
    assert stage.play('When we note any pod of pool "a"', 'Then sandbox "a" holds 0 pods') == "inconclusive"


def test_the_controller_may_owe_a_namesake(stage):
    stage.pool(name="a")
    assert stage.play('Then sandbox "a" holds 0 pods') == "failed"


def test_what_our_own_steps_sought_in_vain_is_not_held_against_a_users(stage):
    stage.sandbox()
    stage.state.get(POOLS, ("n", "pool"))
    assert stage.play(then(lambda world: world.never(fine))) == "passed"


def test_what_a_users_check_sought_in_vain_is_named(stage):
    stage.play(then(lambda world: world.never(lambda state: state.get(POOLS, ("n", "x")))))
    assert stage.message == 'the scenario never made pool "x"'


def test_a_later_then_does_not_hide_what_was_never_made(stage):
    stage.sandbox()
    first = then(lambda world, ref: world.never(fine), TYPO)
    assert stage.play(first, 'Then sandbox "a" holds 0 pods') == "inconclusive"


def test_a_bundled_then_that_selects_for_itself_meets_the_same_rule(stage):
    def step(world):
        return Eventually(world.select(PodsRef("any", owner=A)) or (), fine)

    step.__module__ = "sandbox_conformance.bundled.steps.pods"
    stage.sandbox()
    assert stage.play(then(step)) == "inconclusive"


@pytest.mark.parametrize(("again", "outcome"), [(["Then nothing is leaked"], "passed"), ([], "inconclusive")])
def test_a_check_of_the_empty_cluster_is_made_good_by_a_later_one(stage, again, outcome):
    def make():
        stage.sandbox()
        stage.world._writer.made.append(stage.history.changes[0].obj)

    assert stage.play("Then every object reaches its desired state", when(make), *again) == outcome


def test_a_when_may_select_nothing(stage):
    stage.sandbox()
    assert stage.play('When we note any pod of sandbox "a"', 'Then sandbox "a" holds 0 pods') == "passed"


@pytest.mark.parametrize("step", ['the pod of sandbox "a" goes away', 'snapshot "s" goes away'])
def test_what_the_controller_owes_and_never_makes_is_a_failure(stage, step):
    stage.sandbox()
    assert stage.play(f"Then {step}") == "failed"


@pytest.mark.parametrize(
    "step",
    [
        "every object reaches its desired state",
        "nothing is leaked",
        "the number of pods is 0",
        "never more than 0 pods exist",
        "the controller writes to no pod",
        "every sandbox becomes ready with 1 pod",
        "no idle pod carries an identity label",
    ],
)
def test_a_then_about_an_empty_cluster_is_no_pass(stage, step):
    assert stage.play(f"Then {step}") == "inconclusive"


@pytest.mark.parametrize(
    ("function", "values", "outcome"),
    [
        (lambda world, ref: world.never(fine), [TYPO], "inconclusive"),
        (lambda world, ref: world.never(fine), [PodsRef("any", owner=TYPO)], "inconclusive"),
        (lambda world, ref: world.never(fine), [A], "passed"),
        (lambda world, ref: world.never(fine), [Ref("pool", POOLS, "a")], "inconclusive"),
        (lambda world, ref: world.never(fine), [Ref("pod", PODS, "a")], "passed"),
        (lambda world, ref: world.never(fine), [Ref("pod", PODS, "b")], "inconclusive"),
        (lambda world: world.never(lambda state: state.get(POOLS, ("n", "a"))), [], "inconclusive"),
        (
            lambda world, ref: world.select(ref) or world.never(fine),
            [PodsRef("any", owner=A)],
            "inconclusive",
        ),
        (
            lambda world: world.never(lambda state: state.get(SANDBOXES, world.key("typo"))),
            [],
            "inconclusive",
        ),
        (lambda world: world.never(lambda state: state.get(PODS, world.key("unwanted"))), [], "passed"),
    ],
)
def test_the_rules_hold_for_a_users_step(stage, function, values, outcome):
    stage.sandbox()
    assert stage.play(then(function, *values)) == outcome


def test_a_when_may_name_what_is_never_made(stage):
    stage.sandbox()
    assert (
        stage.play(users("when", lambda world, ref: None, TYPO), 'Then sandbox "a" holds 0 pods') == "passed"
    )


@pytest.mark.parametrize(("subject", "outcome"), [(A, "inconclusive"), (Ever(A), "passed")])
def test_an_object_that_went_before_the_span_is_a_subject_only_as_it_last_was(stage, subject, outcome):
    stage.sandbox(name="b")
    stage.sandbox()
    stage.history.put(SANDBOXES, "a", {"spec": {"replicas": 5}}, by="suite").remove(
        SANDBOXES, "a", by="suite"
    )
    stage.sandbox(name="c")
    check = then(
        lambda world: Never(subject, lambda state, it: None if it["spec"]["replicas"] == 5 else "other")
    )
    assert stage.play(when(), check) == outcome


def test_an_object_that_is_gone_fails_an_eventually(stage):
    stage.sandbox()
    stage.at(0.2, lambda: stage.history.remove(SANDBOXES, "a", by="suite"))
    assert stage.play('Then sandbox "a" holds 0 pods') == "failed"
    assert stage.failure["observed"] == 'sandbox "a" does not exist'


def test_every_is_those_that_exist_when_the_step_is_played(stage):
    stage.pool("p1")
    stage.at(1, lambda: stage.history.put(PODS, "p2"))
    assert seen_by(stage, Never, Every(PODS)) == ("passed", ["p1"])


def test_a_name_keeps_the_meaning_that_it_had(stage):
    stage.pool("p1", "p2")
    stage.sandbox("p1", name="nnna")
    stage.sandbox("p2", name="nnnnna")
    steps = [
        'Given "a" stands for a name of 4 characters',
        when(),
        'Then the pod of sandbox "a" is never deleted',
        'Given "a" stands for a name of 6 characters',
        'Then sandbox "a" holds 1 pod',
    ]
    stage.at(1, lambda: stage.history.remove(PODS, "p2", by="suite"))
    assert stage.play(*steps) == "passed"


def test_a_name_may_live_in_the_second_namespace(stage):
    stage.history.put(SANDBOXES, "a", by="suite", namespace="second")
    assert stage.play('Then sandbox "other/a" is never deleted') == "passed"


@pytest.mark.parametrize(("hits", "outcome"), [((), "inconclusive"), ((9,), "passed")])
def test_the_last_fault_is_a_subject_once_it_has_fired(stage, hits, outcome):
    stage.fault(0)
    last = stage.fault(*hits)
    step = then(
        lambda world: Eventually(LAST_FAULT, lambda state, fault: None if fault is last else "another")
    )
    assert stage.play(step) == outcome
    assert hits or stage.message == "the fault never fired: a fault"


def test_a_step_about_a_fault_needs_one(stage):
    assert stage.play("Then the fault fires at most 1 times in its first 2 seconds") == "error"
