"""The kinds of case that the sweep generates. No controller runs here."""

import collections

import pytest

from sandbox_conformance.apis import ADAPTERS, DEFAULT_APIS
from sandbox_conformance.engine.catalog import load_catalog
from sandbox_conformance.engine.kind_check import check_against_kinds
from sandbox_conformance.engine.references import Grammar
from sandbox_conformance.engine.results import Finished, unrun
from sandbox_conformance.engine.served_kinds import ServedKinds
from sandbox_conformance.errors import UsageError
from sandbox_conformance.explore.cases import Cases
from sandbox_conformance.explore.kinds import KINDS
from sandbox_conformance.explore.marks import STRANGER_COMES, marking_plans
from sandbox_conformance.explore.mishaps import cascades, mishaps
from sandbox_conformance.explore.plans import CONVERGES, LIFT, Move, Plan
from sandbox_conformance.explore.playing import Played, Write
from sandbox_conformance.explore.saving import step_lines
from sandbox_conformance.explore.sweep import Sweep, Workload, pairs
from sandbox_conformance.explore.variations import Variations, read_subjects
from sandbox_conformance.runs.plan import crds_for
from sandbox_conformance.runs.shards import Shard

POOL, ASK, DELETE = map(Move, ("a pool is created", 'sandbox "a" asks for 1 pod', 'sandbox "a" is deleted'))
HOLD = Move("the controller's watch of pods is held back", "hold")
STOP = Move("the controller stops", "stop")


def plan(*moves):
    return Plan("opensandbox", moves)


def refusal(write):
    return Move(f"write {write} is refused with 500", "fault")


def outage(effect):
    return Move(f"the next 10 writes to {effect} are refused with 500", "hold")


@pytest.fixture
def sweep():
    whole = plan(POOL, ASK, DELETE, POOL)
    writes = [
        Write(0, "create a pod", "pods", "create"),
        Write(1, "change a sandbox", "sandboxes"),
        Write(1, "change a sandbox", "sandboxes", stirred={"pods"}),
        Write(1, "update sandbox status", "sandboxes", "status"),
        Write(2, "delete a pod", "pods", "delete"),
    ]
    pods = {"pods": ["every pod of the pool"]}
    present = [{}, pods, {**pods, "sandboxes": ["every sandbox"]}, pods, pods]
    finished = Finished(unrun(whole.scenario(), "passed", ""))
    return Sweep(Workload(whole, scene=1), Played(whole, finished, writes, present))


def variations(api, claims=None, crds=()):
    return Variations(api, claims or ADAPTERS[api].features, (), crds_for([api], crds))


def test_the_sweep_has_each_fault_for_each_write_after_the_scene(sweep):
    plans = [sweep.plan_with(each) for each in sweep.faults() if each.move == 1]
    assert len(set(plans)) == 6 + 7 + 4 + 4
    assert plan(POOL, refusal("2 to change a sandbox"), ASK, DELETE, POOL) in plans
    hold = Move(f"{HOLD.text} from write 2 to change a sandbox on", "hold")
    assert plan(POOL, hold, ASK, DELETE, LIFT, POOL) in plans
    expiry = Move("the controller's watch of pods expires", "fault")
    assert plan(POOL, HOLD, ASK, DELETE, expiry, LIFT, POOL) in plans
    assert plan(POOL, STOP, ASK, DELETE, LIFT, POOL) in plans


def test_the_very_first_write_is_refused_and_so_is_a_status_from_its_first(sweep):
    assert list(map(sweep.plan_with, sweep.refusals())) == [
        plan(refusal("1 to create a pod"), POOL, ASK),
        plan(outage("create a pod"), POOL, ASK, LIFT),
        plan(POOL, outage("update sandbox status"), ASK, DELETE, LIFT, POOL),
    ]


def test_a_pair_is_two_faults_that_can_both_fire(sweep):
    plans = [sweep.plan_with(*pair) for pair in pairs([*sweep.faults(), *sweep.refusals()])]
    first, second = refusal("1 to change a sandbox"), refusal("2 to change a sandbox")
    assert plan(POOL, first, second, ASK, DELETE, POOL) in plans
    assert plan(POOL, outage("update sandbox status"), ASK, STOP, DELETE, POOL, LIFT) in plans
    for each in plans:
        texts = [move.text for move in each.moves]
        assert sum(text.startswith("the next") for text in texts) < 2
        assert sum(text.startswith("write 1 to change a sandbox is") for text in texts) < 2
    # The first is over before the second begins.
    assert plan(POOL, first, ASK, refusal("1 to delete a pod"), DELETE, POOL) not in plans


def test_the_cluster_has_its_own_mishaps(sweep):
    onsets = [each.onset[0].text for each in mishaps(sweep) if each.move == 2]
    nodes = ["node a is drained", "node a vanishes", "node a goes NotReady"]
    assert onsets == [*nodes, "write 1 to delete a pod is refused by a webhook"]
    silent = next(each for each in mishaps(sweep) if each.lasts)
    steps = [step.text for step in sweep.plan_with(silent).scenario().steps]
    assert steps.index("node a recovers") + 1 == steps.index(CONVERGES, 2)
    assert [each.moves[-1].table[0][1] for each in cascades(sweep)] == ["Foreground", "Orphan"]


def test_a_stranger_marks_what_the_controller_writes(sweep):
    texts = [[move.text for move in each.moves] for each in marking_plans(sweep)]
    comes, marks = STRANGER_COMES.text, "every pod of the pool is changed"
    held = "every write to change a sandbox is held back"
    assert texts == [
        [POOL.text, comes, held, ASK.text, "every sandbox is changed", LIFT.text],
        [POOL.text, ASK.text, comes, marks, DELETE.text, POOL.text],
        [POOL.text, ASK.text, comes, HOLD.text, marks, DELETE.text, POOL.text, LIFT.text],
    ]


def test_a_short_budget_has_every_kind_and_follows_the_seed(sweep):
    def first_cases(seed):
        cases = Cases(KINDS, seed)
        cases.add_variations(variations("opensandbox"))
        cases.add_sweep(sweep)
        assert cases.tallies["pairs"].size < cases.pairs
        return [cases.take() for _ in range(2 * len(KINDS))]

    assert collections.Counter(kind for kind, _ in first_cases(1)) == dict.fromkeys(KINDS, 2)
    assert first_cases(1) == first_cases(1) != first_cases(2)


def test_shards_share_the_sweep_out(sweep):
    def plans(shard):
        cases = Cases(KINDS, 1, shard)
        cases.add_sweep(sweep)
        taken = list(iter(cases.take, None))
        assert cases.total.size == len(taken)
        return collections.Counter(taken)

    shares = [plans(Shard(index, 3)) for index in (1, 2, 3)]
    assert all(shares)
    assert sum(shares, collections.Counter()) == plans(None)


def edits(plans, origin):
    """The values with which each plan makes its object, and then changes it."""
    path = origin.partition(" of ")[0]
    rows = ([dict(move.table).get(path) for move in each.moves] for each in plans if each.origin == origin)
    return {tuple(filter(None, each)) for each in rows}


def test_a_field_is_set_edited_and_removed_unless_it_is_required():
    plans, origin = list(variations("opensandbox").fields()), "spec.recycleStrategy.type of the pool"
    values = ("Delete", "Noop", "(absent)")
    changes = {(old, new) for old in values for new in values if old != new}
    assert edits(plans, origin) == {(each,) for each in values} | changes
    assert edits(plans, "spec.capacitySpec.poolMin of the pool") == {("0",), ("4",), ("0", "4"), ("4", "0")}


def test_no_case_needs_a_feature_that_is_not_claimed_or_a_field_that_the_crds_lack():
    crds = crds_for(["opensandbox"])
    for crd in crds:
        spec = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
        spec["properties"].pop("recycleStrategy", None)
    plans = list(variations("opensandbox", ["core"], crds).fields())
    assert {each.features for each in plans} == {()}
    assert not edits(plans, "spec.recycleStrategy.type of the pool")


def test_the_desired_state_is_not_asked_while_a_stranger_has_a_childs_name():
    plans = [each for each in variations("opensandbox").children() if each.moves[1].role == "hold"]
    for each in plans:
        texts = [step.text for step in each.scenario().steps]
        assert texts.index('ConfigMap "stranger" is deleted' if "stranger" in texts[0] else LIFT.text) < (
            texts.index(CONVERGES, 2)
        )
    assert len(plans) == 5


def leaves(schema, path):
    if path.endswith((".podTemplate", ".template")) or "properties" not in schema:
        return [path]
    return [leaf for key, each in schema["properties"].items() for leaf in leaves(each, f"{path}.{key}")]


@pytest.mark.parametrize("api", DEFAULT_APIS)
def test_every_spec_field_of_our_crds_and_every_kind_of_child_is_varied(api):
    adapter, subjects = ADAPTERS[api], read_subjects(api)
    kinds = ServedKinds(adapter, crds_for([api]))
    custom = [kind for kind in adapter.nouns.values() if kind in kinds.all[: len(crds_for([api]))]]
    for kind in custom:
        own = [each for each in subjects if Grammar(adapter).read_object(each.object).resource == kind]
        varied = [field.path for each in own for field in each.fields if len(set(field.values)) > 1]
        fields = leaves(kinds.schema(kind)["properties"]["spec"], "spec")
        assert [each for each in fields if not any(path.startswith(each) for path in varied)] == []
    children = {noun for noun, kind in adapter.kinds.items() if kind not in custom} | {adapter.roles.spare}
    assert {child.kind for each in subjects for child in each.children} == children


@pytest.mark.parametrize("api", DEFAULT_APIS)
def test_each_case_is_a_scenario_that_lint_accepts(api, sweep, tmp_path):
    varied = variations(api)
    plans = [*varied.fields(), *varied.children(), *varied.counts()]
    if api == "opensandbox":
        plans += [*marking_plans(sweep), *cascades(sweep), *map(sweep.plan_with, mishaps(sweep))]
    # Those of one origin differ in their values and their order alone.
    plans = {(each.origin, len(each.moves), each.moves[:2][-1].text): each for each in plans}.values()
    lines = [f"@api:{api}", "Feature: Cases", "Rule: They can be run"]
    for number, each in enumerate(plans):
        lines += [f"@id:case-{number}", f"Scenario: Case {number}", *step_lines(each)]
    (tmp_path / "cases.feature").write_text("\n".join(lines))
    scenarios = load_catalog([tmp_path / "cases.feature"]).scenarios
    check_against_kinds(scenarios, [], [])
    assert len(scenarios) == len(plans)


def test_a_fixed_field_is_varied_only_at_creation():
    plans = [
        each for each in variations("kruise-agents").fields() if each.origin == 'spec.replicas of claim "a"'
    ]
    rows = [
        (move.text, *row)
        for each in plans
        for move in each.moves
        for row in move.table
        if "replicas" in row[0]
    ]
    assert rows == [('claim "a" is created', "spec.replicas", value) for value in ("1", "3", "(absent)")]


def test_an_api_without_variations_still_has_its_crowds(monkeypatch, tmp_path):
    crds = crds_for(["opensandbox"])
    monkeypatch.setattr(type(ADAPTERS["opensandbox"]), "fixtures", tmp_path)
    varied = variations("opensandbox", crds=crds)
    assert (list(varied.fields()), list(varied.children()), len(list(varied.counts()))) == ([], [], 6)
    (tmp_path / "variations.yaml").write_text("subjects: [{fields: {}}]")
    with pytest.raises(UsageError, match=r"variations\.yaml: .*'object'"):
        read_subjects("opensandbox")


def test_an_upgrade_comes_at_rest_and_after_each_write(sweep):
    plans = [sweep.plan_with(each) for each in sweep.upgrades()]
    assert {each.features for each in plans} == {("upgrade",)}
    switches = [
        (index, move.text.removeprefix("the controller is upgraded"))
        for each in plans
        for index, move in enumerate(each.moves)
        if move.features
    ]
    assert [index for index, when in switches if not when] == [1, 2, 3]
    assert len([when for _, when in switches if when]) == len(sweep.recording.writes)
    assert (1, " just after write 2 to change a sandbox") in switches
