"""How invariants, failed steps and doubts come to one outcome."""

from dataclasses import replace

import pytest

from sandbox_conformance.apis.opensandbox import OPENSANDBOX
from sandbox_conformance.engine.deployment import NEW_BUILD, OLD_BUILD
from sandbox_conformance.history import Invariant
from sandbox_conformance.kube.resources import CONFIG_MAPS, PODS
from sandbox_conformance.kube.urls import BLANK

from .histories import NAMESPACE
from .stage import then, users, when

HOLDS = then(lambda world: world.eventually(lambda state: None))
FAILS = then(lambda world: world.eventually(lambda state: "not so"))
NO_POD = then(lambda world: world.never(lambda state: "a pod" if state.all(PODS) else None))


@pytest.fixture
def forbidding(monkeypatch):
    """Invariants that any write of the controller breaks."""

    def install(*features):
        made = [Invariant(f"of-{each}", each, "No write", lambda *_: "it wrote") for each in features]
        monkeypatch.setattr(type(OPENSANDBOX), "invariants", made)

    return install


@pytest.mark.parametrize(
    ("invariants", "tagged", "where", "core"),
    [
        (["core"], "core", "of-core", ["of-core"]),
        (["core"], "rebind", "of-core", ["of-core"]),
        (["rebind"], "rebind", "of-rebind", None),
        (["rebind", "core"], "rebind", "of-rebind", ["of-core"]),
        (["rebind"], "core", None, None),
    ],
)
def test_a_core_invariant_judges_all_and_a_features_its_own(
    stage, forbidding, invariants, tagged, where, core
):
    forbidding(*invariants)
    stage.history.put(PODS, "p")
    assert stage.play(HOLDS, features=(tagged,)) == ("failed" if where else "passed")
    assert (stage.result.get("failure", {}).get("where"), stage.result.get("coreInvariants")) == (where, core)


def test_a_breach_outranks_a_failed_step(stage, forbidding):
    forbidding("core")
    stage.history.wait(2).put(PODS, "p")
    assert (stage.play(HOLDS, FAILS), stage.statuses) == ("failed", ["passed", "failed"])
    assert stage.message == "expected the invariant of-core holds at every version; observed it wrote"
    failure = stage.failure
    assert (failure["kind"], failure["promise"], failure["at"], failure["log"]) == (
        "invariant",
        "No write",
        2.001,
        [],
    )
    assert "create" in failure["write"] and "pod p" in failure["events"][0] and failure["timeline"]["lanes"]


def test_a_crash_outranks_a_breach(stage, forbidding):
    forbidding("core")
    stage.history.put(PODS, "p")
    stage.crashed = True
    assert stage.play(HOLDS) == "failed"
    assert [stage.failure[key] for key in ("kind", "where")] == ["crash", "crash"]
    assert stage.message == "expected the controller keeps working; observed the controller crashed"


def test_invariants_see_only_the_apis_kinds(stage, forbidding):
    forbidding("core")
    stage.history.put(CONFIG_MAPS, "m")
    assert stage.play(HOLDS) == "passed"


def test_a_failed_step_is_named_as_known_failures_name_it(stage):
    stage.at(2, lambda: stage.history.put(PODS, "p"))
    step, bound = NO_POD
    stage.at(2, lambda: stage.history.remove(PODS, "p"))
    tabled = replace(step, table=(("a", "1"), ("b", "2"))), bound
    assert stage.play(when(), HOLDS, tabled, "Then the number of pods is 0") == "failed"
    failure = stage.failure
    assert (failure["kind"], failure["where"], failure["promise"]) == ("then", "my then (#2)", "A promise")
    assert (stage.message, failure["log"]) == ("expected my then: a 1, b 2; observed a pod", [])
    assert failure["at"] == pytest.approx(2, abs=0.25)
    assert "pod p" in failure["events"][0] and failure["timeline"]["lanes"]


@pytest.mark.parametrize(
    ("step", "hits", "outcome"), [(HOLDS, [], "inconclusive"), (HOLDS, [0], "passed"), (FAILS, [], "failed")]
)
def test_a_fault_that_never_fired_spoils_only_a_pass(stage, step, hits, outcome):
    stage.fault(*hits)
    assert stage.play(step) == outcome
    assert outcome != "failed" or stage.failure["expected"] == "my then"


def test_a_breach_that_may_be_the_controllers_is_no_pass(stage, forbidding):
    forbidding("core")
    stage.history.put(PODS, "p", by="suite")
    stage.own_versions.add(1)
    stage.request("patch").status = 504
    stage.history.put(PODS, "p", {"spec": {"edited": True}}, by="unknown")
    assert stage.play(HOLDS) == "inconclusive"
    assert "perhaps by a request" in stage.message


def test_a_secret_is_blanked(stage):
    stage.controller.secrets = ["Hunter2Hunter2"]
    stage.history.put(PODS, "Hunter2Hunter2")
    stage.play(
        then(lambda world: world.never(lambda state: "it is Hunter2Hunter2" if state.all(PODS) else None))
    )
    assert stage.failure["write"] and stage.failure["events"]
    assert "Hunter2" not in str(stage.result)


def test_a_secret_is_blanked_in_a_body_a_refusal_a_name_and_a_manifest(stage):
    secret = "Hunter2Hunter2"
    stage.controller.secrets = [secret]
    stage.request(name=secret).status = 422

    def make(world):
        world.names["a"] = secret
        world.transcript.note("delete", PODS, [(NAMESPACE, secret)], {})
        stage.history.put(PODS, "p")
        stage.history.changes[-1].call.body = f"the body has {secret}"

    step, bound = users("when", make)
    stage.play((replace(step, text='I delete "a"'), bound), NO_POD)
    assert stage.failure["body"] == f"the body has {BLANK}"
    assert stage.failure["refused"] == [f"patch pods/{BLANK}: 422 "]
    assert stage.failure["names"] == {"a": BLANK}
    assert stage.failure["manifests"] == f"# Step 1\n# kubectl delete pods {BLANK}\n"


@pytest.mark.parametrize(
    ("is_upgrade", "sender", "outcome", "core"),
    [
        (True, OLD_BUILD, "inconclusive", None),
        (True, NEW_BUILD, "failed", ["of-core"]),
        (False, OLD_BUILD, "failed", None),
        (False, NEW_BUILD, "failed", ["of-core"]),
    ],
)
def test_the_old_builds_breach_spoils_an_upgrade_fails_a_downgrade_and_never_fails_core(
    stage, forbidding, is_upgrade, sender, outcome, core
):
    forbidding("core")
    stage.controller.is_upgrade = is_upgrade
    stage.history.put(PODS, "p")
    stage.history.changes[-1].call.sender = sender
    assert (stage.play(HOLDS), stage.result.get("coreInvariants")) == (outcome, core)


@pytest.mark.parametrize(
    ("is_upgrade", "awaits_switch", "outcome"),
    [(True, True, "inconclusive"), (True, False, "failed"), (False, True, "failed")],
)
def test_a_step_that_fails_under_the_old_build_is_not_the_new_ones_fault(
    stage, is_upgrade, awaits_switch, outcome
):
    vars(stage.controller).update(is_upgrade=is_upgrade, awaits_switch=awaits_switch)
    assert stage.play(FAILS) == outcome
    assert (stage.message == "the old build failed before it was upgraded: not so") == (outcome != "failed")


@pytest.mark.parametrize(("sender", "outcome"), [(OLD_BUILD, "inconclusive"), (NEW_BUILD, "failed")])
def test_a_never_is_blamed_on_the_build_whose_write_broke_it(stage, sender, outcome):
    def write():
        stage.history.put(PODS, "p")
        stage.history.changes[-1].call.sender = sender

    stage.controller.is_upgrade = True
    assert stage.play(when(write), NO_POD) == outcome


def test_a_pass_under_the_first_build_alone_is_inconclusive(stage):
    stage.controller.awaits_switch = True
    assert stage.play(HOLDS) == "inconclusive"
    assert stage.message == "the controller was never switched to the other build"
