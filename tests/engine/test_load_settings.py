"""When a load is played, in which shape, and what that shape changes."""

import asyncio
import contextlib
import itertools
import threading
from types import SimpleNamespace

import pytest

from sandbox_conformance.apis.opensandbox import OPENSANDBOX
from sandbox_conformance.cluster.addresses import lease_networks
from sandbox_conformance.engine.loop import Loop
from sandbox_conformance.engine.offering import Offer
from sandbox_conformance.engine.turns import turn
from sandbox_conformance.errors import UsageError
from sandbox_conformance.limits import Limits
from sandbox_conformance.runs import plan as planning
from sandbox_conformance.runs.config import load_config
from sandbox_conformance.runs.digests import digests
from sandbox_conformance.runs.options import Options
from sandbox_conformance.runs.shaping import shape_of_option
from sandbox_conformance.shapes import Shape

LOAD = "load-steady-rate"


@pytest.fixture(scope="module")
def catalog():
    return planning.RunPlan(Options()).catalog


@pytest.fixture
def plan(catalog, monkeypatch, tmp_path):
    monkeypatch.setattr(planning, "read_catalog", lambda *_: catalog)

    def make(config="configVersion: 1", **options):
        (tmp_path / "c.yaml").write_text(config)
        return planning.RunPlan(Options(api="opensandbox", config=tmp_path / "c.yaml", **options))

    return make


@pytest.mark.parametrize(
    ("options", "is_played"),
    [
        ({}, False),
        ({"config": "load: {preset: presubmit}"}, False),
        ({"only": ["*"]}, False),
        ({"claim": ["load"], "explores": True}, False),
        ({"claim": ["load"]}, True),
        ({"feature": ["load"]}, True),
        ({"only": [LOAD]}, True),
        ({"only": ["load-*", "pool-min"]}, True),
        ({"load": ["small"]}, True),
        ({"config": "claims: [load]"}, True),
    ],
)
def test_it_is_played_and_claimed_only_when_asked_for(plan, options, is_played):
    made = plan(**options)
    assert any(job.scenario.id == LOAD for job in made.jobs) == is_played
    assert ("load" in made.claims["opensandbox"]) == is_played
    assert made.is_filtered == bool(options.keys() & {"only", "feature"})


def test_options_lie_over_the_config_and_enter_the_digest(plan):
    config = "load: {preset: presubmit, seconds: 0.5}"
    plans = [plan(config), plan(config, load=["rate=100", "nodes=7"]), plan(config, load=["pool=9,small"])]
    assert [each.shape for each in plans] == [
        Shape(100, 3700, 300, 0.5),
        Shape(7, 3700, 100, 0.5),
        Shape(pool=9),
    ]
    assert len({digests(each)["settings"] for each in plans}) == 3
    assert "--load=rate=100 --load=nodes=7" in plans[1].rerun.command(plans[1].jobs[0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("presubmt", "unknown preset 'presubmt'; the nearest is 'presubmit'"),
        ("rat=3", "unknown setting 'rat'; the nearest is 'rate'"),
        ("nodes=0", "nodes: '0' is not a whole number from 1 to 1,000"),
        ("pool=1.5", "pool: '1.5' is not a whole number"),
        ("rate=fast", "rate: 'fast' is not a number above 0"),
        ("rate=nan", "rate: 'nan' is not a number above 0"),
        ("seconds=inf", "seconds: 'inf' is not a number above 0, and up to 3,600"),
        ("rate=0.1", "0.1 a second for 2 s is not even one claim"),
        ("presubmit,seconds=60", "18,000 claims make 21,700 pods, and the suite has room for 15,000"),
        ("presubmit,nodes=1", "7,300 pods, which need 2 nodes or more"),
    ],
)
def test_a_senseless_shape_is_refused(text, cause):
    with pytest.raises(UsageError, match=f"^--load: .*{cause}"):
        shape_of_option([text], Shape())


def test_a_refusal_names_the_config(tmp_path):
    (tmp_path / "c.yaml").write_text("load: {pool: -1}")
    with pytest.raises(UsageError, match=r"c\.yaml: load: pool: '-1' is not a whole number"):
        load_config(tmp_path / "c.yaml")


@pytest.mark.parametrize(("nodes", "pods"), [(1, 4000), (100, 7300), (1000, 15_000), (1000, 2)])
def test_each_node_has_addresses_of_its_own_for_its_share(nodes, pods):
    with lease_networks(nodes, pods) as (networks, _):
        assert len(networks) == nodes
        assert all(each.is_loopback and each.num_addresses - 2 >= 2 * pods / nodes for each in networks)
        assert not any(a.overlaps(b) for a, b in itertools.pairwise(sorted(networks)))


def test_claims_are_sent_on_schedule_though_none_has_been_answered():
    offer, all_sent = Offer(0), asyncio.Barrier(5)

    async def create():
        return {"place": await all_sent.wait()}

    with contextlib.closing(Loop(30)) as loop, contextlib.ExitStack() as stack:
        rig = SimpleNamespace(loop=loop, setup=SimpleNamespace(limits=Limits()), pause=lambda seconds: None)
        rig.enter = lambda context: loop.enter(stack, context)
        assert len(offer.make(rig, [create] * 5, rate=100)) == 5
    dues = sorted(each.due for each in offer.claims)
    assert [b - a for a, b in itertools.pairwise(dues)] == pytest.approx([0.01] * 4)


def test_a_pool_with_a_maximum_size_has_room_for_every_claim():
    assert OPENSANDBOX.configured(None, {}, 3600).keeping(3700)["spec"]["capacitySpec"]["poolMax"] == 7300


@pytest.mark.parametrize(("first", "second"), [(False, True), (True, False), (True, True)])
def test_a_load_overlaps_with_no_other_scenario(tmp_path, first, second):
    order = []

    def follow():
        with turn(tmp_path, alone=second):
            order.append("second")

    with turn(tmp_path, alone=first):
        (other := threading.Thread(target=follow)).start()
        other.join(0.1)
        order.append("first")
    other.join()
    assert order == ["first", "second"]


def test_other_scenarios_do_overlap(tmp_path):
    both = threading.Barrier(2, timeout=30)

    def play():
        with turn(tmp_path, alone=False), turn(tmp_path, alone=False):
            both.wait()

    (other := threading.Thread(target=play)).start()
    play()
    other.join()
    assert not both.broken
