"""Written Lease traffic, and what the steps on the standby make of it."""

from types import SimpleNamespace

import orjson
import pytest

from sandbox_conformance.engine.controller import Command
from sandbox_conformance.engine.deployment import Deployment
from sandbox_conformance.engine.failover import Failover
from sandbox_conformance.engine.stops import Misstep
from sandbox_conformance.gateway import Call
from sandbox_conformance.kube.resources import LEASES, Target
from sandbox_conformance.kube.transport import PROTOBUF, Request, Response

ONE, TWO = "replica-1", "replica-2"
ENDPOINT = SimpleNamespace(token="t", write_kubeconfig=lambda *_: None)
EVER = SimpleNamespace(ended=float("inf"), watched_until=float("inf"))


class Pair:
    """The first replica has held a Lease of 15 s since the moment 0."""

    def __init__(self, home, replicas=2):
        self.deployment = Deployment(Command((), replicas=replicas), None, lambda _: ENDPOINT, home, "n")
        self.election, self.calls, self.starved = self.deployment.election, [], 0
        for replica in self.deployment.replicas:
            replica.process = SimpleNamespace(pid=1, killed=False)
        rig = SimpleNamespace(controller=self.deployment, gateway=SimpleNamespace(calls=self.calls))
        self.standby = Failover(rig, SimpleNamespace(starved=lambda: self.starved)).standby
        self.lease(0, ONE, "one", method="POST")

    def lease(self, at, sender, holder, name="lock", status=200, method="PUT", seconds=15, version=None):
        """`version` is the one that the write makes or, if it is refused, the one that it was to replace."""
        spec = {"holderIdentity": holder, "leaseDurationSeconds": seconds}
        body = orjson.dumps({"metadata": {"name": name, "resourceVersion": version}, "spec": spec})
        path = LEASES.path("n") + f"/{name}" * (method != "POST")
        self.election.note(sender, at, Request(method, path, body=body), Response(status, body))

    def write(self, at, sender, path="/api/v1/namespaces/n/pods/p", verb="patch"):
        self.calls.append(Call(at, verb, path, Target.parse(path), "", sender=sender))


@pytest.fixture
def pair(tmp_path):
    return Pair(tmp_path)


def test_one_replica_has_no_leader(tmp_path):
    with pytest.raises(Misstep, match="tag the scenario @feature:failover"):
        Pair(tmp_path, replicas=1)


@pytest.mark.parametrize(
    "other", [{"status": 409}, {"method": "GET"}, {"name": "heartbeat"}], ids=["refused", "read", "its-own"]
)
def test_only_a_write_to_the_elections_lease_changes_the_leader(pair, other):
    pair.lease(20, TWO, "two", **other)
    assert pair.election.leader_at(21) == ONE
    assert pair.standby.why_no_takeover(released=False) == "the Lease is still that of replica-1"
    assert pair.standby.takeover(EVER) is None


@pytest.mark.parametrize(
    ("at", "observed"),
    [(25, None), (24.5, None), (23, "replica-2 took the Lease 2.0 s before it had run out")],
)
def test_a_takeover_waits_for_the_last_renewal_to_run_out(pair, at, observed):
    pair.lease(10, ONE, "one")
    pair.lease(at, TWO, "two")
    assert pair.standby.why_no_takeover(released=False) == observed


@pytest.mark.parametrize("how", [{"holder": ""}, {"holder": "one", "method": "DELETE"}])
def test_a_lease_that_is_given_up_may_be_taken_at_once(pair, how):
    pair.lease(1, ONE, **how)
    assert (pair.election.leader_at(0.5), pair.election.leader_at(1.5)) == (ONE, None)
    assert pair.standby.why_no_takeover(released=True) == "nobody leads"
    pair.lease(2, TWO, "two")
    assert pair.standby.why_no_takeover(released=True) is None


def test_only_its_holder_can_give_a_lease_up(pair):
    pair.lease(1, TWO, "")
    pair.lease(2, TWO, "two")
    assert (
        pair.standby.why_no_takeover(released=True) == "replica-2 took the Lease 13.0 s before it had run out"
    )


def test_a_theft_that_only_the_next_renewal_stopped_is_seen(pair):
    pair.lease(10, ONE, "one", version="7")
    pair.lease(12, ONE, "one", version="8", seconds=30)
    pair.lease(23.5, TWO, "two", version="7", status=409)
    assert pair.standby.early_bid(SimpleNamespace(watched_until=23)) is None
    assert pair.standby.early_bid(SimpleNamespace(watched_until=23.5)) == (
        "replica-2 tried to take the Lease of 15 s, 13.5 s after replica-1 had renewed it; "
        "only a later renewal stopped it"
    )


def test_a_go_clients_bid_is_read(pair):
    pair.lease(10, ONE, "one", version="7")
    version, holder = b"\x0a\x03\x32\x017", b"\x12\x05\x0a\x03two"
    body = b"k8s\0\x12\x0c" + version + holder
    request = Request("PUT", LEASES.path("n") + "/lock", body=body, content_type=PROTOBUF)
    pair.election.note(TWO, 11, request, Response(409))
    assert "replica-2 tried" in pair.standby.early_bid(EVER)


@pytest.mark.parametrize(
    "fair",
    [
        pytest.param({"at": 24}, id="what-it-read-had-run-out"),
        pytest.param({"version": "8"}, id="what-it-read-was-given-up"),
        pytest.param({"version": None}, id="it-leaves-the-choice-to-the-server"),
        pytest.param({"holder": "one"}, id="the-holder-stays"),
        pytest.param({"holder": ""}, id="it-names-no-holder"),
        pytest.param({"name": "heartbeat"}, id="another-lease"),
        pytest.param({"status": 500}, id="no-conflict"),
    ],
)
def test_a_race_that_was_lost_fairly_is_no_theft(pair, fair):
    pair.lease(10, ONE, "one", version="7")
    pair.lease(11, ONE, "", version="8")
    pair.lease(12, ONE, "one", version="9")
    pair.lease(**{"at": 13, "sender": TWO, "holder": "two", "version": "7", "status": 409, **fair})
    assert pair.standby.early_bid(EVER) is None


def test_a_thief_is_blamed_and_not_its_victim(pair):
    pair.lease(16, TWO, "two")
    pair.lease(17, ONE, "one")
    pair.write(18, TWO)
    assert pair.standby.stray_write(EVER) == "replica-1 took the Lease 14.0 s before it had run out"


def test_a_new_process_has_neither_the_lease_nor_the_excuse_of_the_one_before(pair):
    one = pair.deployment.replica(ONE)
    one.returns, one.starts = [1], [2]
    pair.election.note_start(ONE, 2)
    pair.write(3, ONE)
    assert pair.standby.stray_write(EVER) == "replica-1 wrote, though it did not hold the Lease"


def test_a_lease_that_ran_out_was_not_given_up(pair):
    pair.lease(16, TWO, "two")
    assert "replica-1 did not give the Lease up" in pair.standby.why_no_takeover(released=True)


def test_a_restarted_replica_with_a_fixed_name_may_resume_its_lease(pair):
    pair.election.note_start(ONE, 1)
    assert not pair.deployment.is_led
    pair.lease(2, ONE, "one")
    assert pair.standby.why_no_takeover(released=False) is None


def test_an_earlier_takeover_does_not_stand_for_a_later_one(pair):
    pair.lease(16, TWO, "two")
    pair.deployment.replica(TWO).is_away = True
    assert pair.standby.why_no_takeover(released=False) == "the Lease is still that of replica-2"


def test_replicas_of_one_name_are_noticed(pair):
    assert not pair.election.shared_identity
    pair.lease(1, TWO, "one")
    assert pair.election.shared_identity == "one"


@pytest.mark.parametrize(("at", "starved", "is_excused"), [(16, 8, True), (16, 7, False), (14, 8, False)])
def test_only_a_lapse_on_a_busy_machine_excuses_a_takeover(pair, at, starved, is_excused):
    assert pair.standby.watch_until(99) == 99
    pair.lease(at, TWO, "two")
    pair.starved = starved
    assert pair.standby.watch_until(99) == 0
    assert f"replica-2 took the Lease of 15 s, {at}.0 s after" in pair.standby.takeover(EVER)
    assert pair.standby.leader_was_starved == is_excused


@pytest.mark.parametrize(
    ("at", "sender", "is_wrong"),
    [
        (-1, ONE, True),
        (1, ONE, False),
        (1, TWO, True),
        (21, TWO, False),
        (21, ONE, True),
        (31, ONE, False),
        (44, ONE, False),
        (46, ONE, True),
    ],
)
def test_only_the_leader_writes_and_one_that_has_just_come_back(pair, at, sender, is_wrong):
    pair.lease(20, TWO, "two")
    pair.deployment.replica(ONE).returns.append(30)
    pair.write(0.5, ONE)
    pair.write(at, sender)
    observed = pair.standby.stray_write(EVER)
    assert not is_wrong or observed.culprit is pair.calls[-1]
    assert observed == (f"{sender} wrote, though it did not hold the Lease" if is_wrong else None)


def test_a_standby_may_read_post_events_and_ask_for_reviews(pair):
    pair.write(1, TWO, verb="get")
    pair.write(1, TWO, "/api/v1/namespaces/n/events", "create")
    pair.write(1, TWO, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", "create")
    assert pair.standby.stray_write(EVER) is None


def test_an_exit_is_a_crash_unless_the_replica_may_have_lost_the_lease(pair):
    one, two = pair.deployment.replicas
    assert not pair.deployment.may_exit(one) and not pair.deployment.may_exit(two)
    pair.lease(16, TWO, "two")
    assert pair.deployment.may_exit(one) and not pair.deployment.may_exit(two)
    pair.election.note_start(ONE, 18)
    one.returns, one.starts = [17], [18]
    assert not pair.deployment.may_exit(one)


def test_nothing_is_asked_of_the_controller_while_a_lease_runs_out(pair):
    assert pair.deployment.able_from == 0
    pair.lease(10, ONE, "one")
    pair.deployment.replica(ONE).is_away = True
    assert pair.deployment.able_from == 25
    pair.deployment.replica(TWO).starts.append(100)
    assert pair.deployment.able_from == 115


def test_a_takeover_is_timed_from_the_last_renewal_and_its_duration(pair):
    pair.lease(2, ONE, "one", seconds=30)
    pair.lease(20, TWO, "two")
    observed = pair.standby.takeover(EVER)
    assert observed == "replica-2 took the Lease of 30 s, 18.0 s after replica-1 had last renewed it"


def test_a_standby_is_a_candidate_from_its_first_question_about_a_lease(pair):
    pair.election.note(TWO, 1, Request("GET", "/api/v1/namespaces/n/pods"), Response(200, b"{}"))
    assert pair.election.candidates == {ONE}
    pair.lease(2, TWO, "one", method="GET")
    assert pair.election.candidates == {ONE, TWO}
    pair.election.note_start(TWO, 3)
    assert (pair.election.candidates, pair.election.leader) == ({ONE}, ONE)


def test_a_replica_that_is_away_is_no_standby(pair):
    assert pair.standby.is_running
    pair.deployment.replica(TWO).is_away = True
    assert not pair.standby.is_running
