"""PodControl, with the same assertions on the embedded cluster and on real KWOK."""

import asyncio
import contextlib
import re

import orjson
import pytest

from sandbox_conformance.cluster import MARKER_LABEL, ClusterInfo, Start
from sandbox_conformance.cluster.statuses import start_that_ends_in
from sandbox_conformance.errors import SuiteError
from sandbox_conformance.kube.objects import condition, dig, pod_ready, terminating, uid
from sandbox_conformance.kube.resources import NODES, PODS

TWO_CONTAINERS = [{"name": "main", "image": "i"}, {"name": "helper", "image": "j"}]
INIT_CONTAINERS = [
    {"name": "prepare", "image": "k"},
    {"name": "side", "image": "l", "restartPolicy": "Always"},
]


def progress(pod):
    return bool(dig(pod, "spec", "nodeName")), bool(dig(pod, "status", "podIP")), pod_ready(pod)


PROGRESS = {
    Start.UNSCHEDULED: (False, False, False),
    Start.PENDING: (True, False, False),
    Start.UNREADY: (True, True, False),
    Start.READY: (True, True, True),
}


@pytest.mark.parametrize("start", Start)
def test_a_pod_stops_where_it_is_told_and_advances_from_there(on_each_cluster, at_rest, start):
    @on_each_cluster
    async def _(site, pods):
        site.pods.start = start
        pod = await pods.create()
        await at_rest(site)
        assert progress(await pods.get()) == PROGRESS[start]
        await site.pods.advance(pod)
        assert progress(await pods.get()) == PROGRESS[Start.READY]
        assert not site.pods.busy


def test_a_pod_advances_step_by_step_on_the_chosen_node(on_each_cluster):
    @on_each_cluster
    async def _(site, pods):
        site.pods.start = Start.UNSCHEDULED
        pod = await pods.create()
        await site.pods.mark_unschedulable(pod)
        assert condition(await pods.get(), "PodScheduled")["reason"] == "Unschedulable"
        for start in (Start.PENDING, Start.UNREADY, Start.READY):
            await site.pods.advance(pod, start, node="c")
            assert progress(await pods.get()) == PROGRESS[start]
        pod = await pods.get()
        assert pod["spec"]["nodeName"] == site.nodes["c"]
        assert condition(pod, "PodScheduled")["status"] == "True"
        with pytest.raises(SuiteError, match="is bound"):
            await site.pods.mark_unschedulable(pod)


@pytest.mark.parametrize("start", [Start.READY, Start.UNREADY])
def test_both_kubelets_report_the_same_status(kwok, run_on, at_rest, start):
    async def story(site, pods):
        site.pods.start = start
        await pods.create(containers=TWO_CONTAINERS, initContainers=INIT_CONTAINERS)
        await at_rest(site)
        pod = await pods.get()
        status = pod["status"]
        status["conditions"].sort(key=lambda entry: entry["type"])
        text = orjson.dumps(status).decode().replace(uid(pod), "UID").replace(status["podIP"], "IP")
        return orjson.loads(re.sub(r"\d{4}-[\d-]+T[\d:]+Z", "TIME", text))

    assert run_on(ClusterInfo("embedded"), story) == run_on(kwok, story)


def test_a_delayed_pod_keeps_the_site_busy(on_each_cluster):
    @on_each_cluster
    async def _(site, pods):
        site.pods.delay = 3600
        await pods.create("late")
        await site.pods.catch_up()
        site.pods.delay = 0.01
        await pods.create("soon")
        await pods.until(pod_ready, "soon")
        assert site.pods.busy
        await site.pods.advance(await pods.get("late"))
        assert pod_ready(await pods.get("late"))


def test_128_pods_advance_at_once_and_get_distinct_addresses(on_each_cluster):
    @on_each_cluster
    async def _(site, pods):
        site.pods.start = Start.PENDING
        created = [await pods.create(f"p{number}") for number in range(128)]
        await asyncio.gather(*map(site.pods.advance, created))
        assert len({pod["status"]["podIP"] for pod in await pods.all() if pod_ready(pod)}) == 128


def test_pods_that_name_a_node_or_another_scheduler(on_each_cluster, at_rest):
    @on_each_cluster
    async def _(site, pods):
        await pods.create("placed", nodeName=site.nodes["b"])
        await pods.create("other", schedulerName="default-scheduler")
        await pods.create("astray", nodeName="no-such-node")
        await pods.create("marker", labels={MARKER_LABEL: "end"})
        await at_rest(site)
        found = {
            pod["metadata"]["name"]: (pod["spec"].get("nodeName"), pod_ready(pod)) for pod in await pods.all()
        }
        assert found == {
            "placed": (site.nodes["b"], True),
            "other": (site.nodes["a"], True),
            "astray": ("no-such-node", False),
            "marker": (None, False),
        }


def test_an_accident_is_not_overwritten_by_the_start(on_each_cluster, at_rest):
    @on_each_cluster
    async def _(site, pods):
        pod = await pods.create()
        await site.pods.set_ready(pod, False)
        await at_rest(site)
        assert progress(await pods.get()) == PROGRESS[Start.UNREADY]
        await site.pods.set_ready(pod, True)
        assert pod_ready(await pods.get())


@pytest.mark.parametrize(("phase", "code"), [("Failed", 1), ("Succeeded", 0)])
def test_a_finished_pod_keeps_its_address(on_each_cluster, phase, code):
    @on_each_cluster
    async def _(site, pods):
        await site.pods.finish(await pods.create(initContainers=INIT_CONTAINERS), phase)
        status = (await pods.get())["status"]
        assert (status["phase"], status["podIPs"]) == (phase, [{"ip": status["podIP"]}])
        assert status["containerStatuses"][0]["state"]["terminated"]["exitCode"] == code
        await site.pods.set_ready(await pods.get(), True)
        assert condition(await pods.get(), "Ready")["status"] == "False"


@pytest.mark.parametrize(("start", "phase"), [(Start.READY, "Running"), (Start.UNSCHEDULED, "Pending")])
def test_a_waiting_pod_recovers(on_each_cluster, start, phase):
    @on_each_cluster
    async def _(site, pods):
        site.pods.start = start
        await site.pods.set_waiting(await pods.create(), "ImagePullBackOff")
        pod = await pods.get()
        assert (pod["status"]["phase"], pod_ready(pod)) == (phase, False)
        assert pod["status"]["containerStatuses"][0]["state"] == {"waiting": {"reason": "ImagePullBackOff"}}
        await site.pods.set_ready(pod, True)
        pod = await pods.get()
        assert pod_ready(pod)
        assert list(pod["status"]["containerStatuses"][0]["state"]) == ["running"]


def test_only_the_named_containers_restart(on_each_cluster):
    @on_each_cluster
    async def _(site, pods):
        await pods.create(containers=TWO_CONTAINERS)
        pod = await pods.until(pod_ready)
        await site.pods.restart_containers(pod, ["helper"], "OOMKilled")
        before, after = pod["status"]["containerStatuses"], (await pods.get())["status"]["containerStatuses"]
        assert after[0] == before[0]
        last = after[1]["lastState"]["terminated"]
        assert (after[1]["restartCount"], last["reason"], last["exitCode"]) == (1, "OOMKilled", 137)
        assert last["containerID"] == before[1]["containerID"] != after[1]["containerID"]
        with pytest.raises(SuiteError, match="unknown container 'helpr'"):
            await site.pods.restart_containers(pod, ["helpr"])


@pytest.mark.parametrize("start", Start)
def test_a_deleted_pod_is_removed_however_far_it_got(on_each_cluster, at_rest, start):
    @on_each_cluster
    async def _(site, pods):
        site.pods.start = start
        await pods.create()
        await at_rest(site)
        await pods.delete()
        await at_rest(site)
        assert await pods.get() is None


@pytest.mark.parametrize("from_birth", [True, False])
def test_a_held_pod_terminates_until_it_is_let_go(on_each_cluster, at_rest, from_birth):
    @on_each_cluster
    async def _(site, pods):
        site.pods.slow_termination = from_birth
        await pods.create()
        pod = await pods.until(pod_ready)
        if not from_birth:
            await site.pods.hold_termination(pod)
        await pods.delete()
        await at_rest(site)
        assert terminating(await pods.get())
        await site.pods.finish_termination(pod)
        assert await pods.get() is None


def test_cues_for_a_gone_pod_never_reach_its_namesake(on_each_cluster, at_rest):
    @on_each_cluster
    async def _(site, pods):
        await pods.create()
        old = await pods.until(pod_ready)
        await pods.delete(gracePeriodSeconds=0)
        await pods.create()
        await site.pods.finish(old, "Failed")
        await site.pods.hold_termination(old)
        await at_rest(site)
        new = await pods.get()
        assert pod_ready(new)
        assert "finalizers" not in new["metadata"]
        assert new["status"]["podIP"] != old["status"]["podIP"]


def test_names_reused_while_pods_are_bound_started_and_removed(on_each_cluster, at_rest):
    @on_each_cluster
    async def _(site, pods):
        async def churn(name, pause):
            for _ in range(4):
                await pods.create(name)
                await asyncio.sleep(pause)
                await pods.delete(name)
                await pods.until(lambda pod: pod is None, name)
            return uid(await pods.create(name))

        last = await asyncio.gather(*(churn(f"p{number}", number * 0.01) for number in range(12)))
        await at_rest(site)
        assert {uid(pod) for pod in await pods.all() if pod_ready(pod)} == set(last)


async def versions_until_gone(site, pod):
    versions = []
    watch = site.client.watch(PODS, site.namespaces[0], pod["metadata"]["resourceVersion"])
    async with contextlib.aclosing(watch):
        async for event, each in watch:
            versions.append(each)
            if event == "DELETED":
                break
    return versions


@pytest.mark.parametrize("start", [Start.PENDING, Start.READY])
def test_a_deleted_pod_is_marked_failed_before_it_goes(on_each_cluster, at_rest, start):
    @on_each_cluster
    async def _(site, pods):
        site.pods.start = start
        await pods.create(containers=TWO_CONTAINERS, initContainers=INIT_CONTAINERS)
        await at_rest(site)
        pod = await pods.get()
        await pods.delete()
        first, last_status, *_ = await versions_until_gone(site, pod)
        assert terminating(first)
        assert first["status"] == pod["status"]
        assert last_status["status"]["phase"] == "Failed"
        states = (each["state"]["terminated"] for each in last_status["status"]["containerStatuses"])
        assert [state["exitCode"] for state in states] == [137, 137]


@pytest.mark.parametrize("ending", ["Failed", "Succeeded"])
def test_a_held_pod_runs_on_until_its_end(on_each_cluster, at_rest, ending):
    @on_each_cluster
    async def _(site, pods):
        await pods.create()
        pod = await pods.until(pod_ready)
        await site.pods.hold_termination(pod)
        await pods.delete()
        await at_rest(site)
        assert (await pods.get())["status"] == pod["status"]
        if ending == "Succeeded":
            await site.pods.finish(pod, ending)
        await site.pods.finish_termination(pod)
        assert (await versions_until_gone(site, pod))[-1]["status"]["phase"] == ending


def test_an_evicted_pod_stays_and_says_why(on_each_cluster, at_rest):
    @on_each_cluster
    async def _(site, pods):
        await site.pods.evict(await pods.create())
        await at_rest(site)
        pod = await pods.get()
        assert (pod["status"]["phase"], pod["status"]["reason"]) == ("Failed", "Evicted")
        assert condition(pod, "DisruptionTarget")["reason"] == "TerminationByKubelet"
        assert (condition(pod, "Ready")["status"], terminating(pod)) == ("False", False)


@pytest.mark.parametrize(
    ("reason", "phase", "restarts"), [("ImagePullBackOff", "Pending", 0), ("CrashLoopBackOff", "Running", 1)]
)
def test_a_new_pod_gets_stuck_with_an_address_until_it_is_advanced(
    on_each_cluster, at_rest, reason, phase, restarts
):
    @on_each_cluster
    async def _(site, pods):
        site.pods.start, site.pods.stuck_in = start_that_ends_in(reason), reason
        await pods.create()
        await at_rest(site)
        pod = await pods.get()
        [container] = pod["status"]["containerStatuses"]
        assert (pod["status"]["phase"], progress(pod)) == (phase, PROGRESS[Start.UNREADY])
        assert (container["state"], container["restartCount"]) == ({"waiting": {"reason": reason}}, restarts)
        await site.pods.advance(pod)
        assert pod_ready(await pods.get())
        assert (await pods.get())["status"]["podIP"] == pod["status"]["podIP"]


def test_a_crash_shows_as_lost_readiness_and_a_restart(on_each_cluster):
    @on_each_cluster
    async def _(site, pods):
        await pods.create()
        pod = await pods.until(pod_ready)
        await site.pods.crash(pod)
        await pods.delete(gracePeriodSeconds=0)
        seen = (await versions_until_gone(site, pod))[:3]
        restarts = [
            (pod_ready(each), each["status"]["containerStatuses"][0]["restartCount"]) for each in seen
        ]
        assert restarts == [(False, 0), (False, 1), (True, 1)]


def test_a_changed_image_restarts_that_container_alone(on_each_cluster, at_rest):
    @on_each_cluster
    async def _(site, pods):
        await pods.create(containers=TWO_CONTAINERS)
        pod = await pods.until(pod_ready)
        main, helper = pod["spec"]["containers"]
        await site.client.patch(
            PODS, pods.namespace, "p", {"spec": {"containers": [main, {**helper, "image": "new"}]}}
        )
        await at_rest(site)
        before, after = pod["status"]["containerStatuses"], (await pods.get())["status"]["containerStatuses"]
        assert after[0] == before[0]
        assert (after[1]["image"], after[1]["imageID"], after[1]["restartCount"]) == ("new", "new", 1)
        assert after[1]["containerID"] != before[1]["containerID"]


async def node_of(site, letter):
    return await site.client.get(NODES, "", site.nodes[letter])


def test_a_silent_node_keeps_its_pods_as_they_are_until_it_recovers(on_each_cluster, at_rest):
    @on_each_cluster
    async def _(site, pods):
        for name in ("p", "deleted"):
            await pods.create(name)
        await site.outages.silence("a")
        await pods.delete("deleted")
        await pods.create("new")
        await at_rest(site)
        pod = await pods.get()
        assert [condition(pod, each)["status"] for each in ("Ready", "ContainersReady")] == ["False", "True"]
        assert (await pods.get("deleted"))["status"]["phase"] == "Running"
        assert (await pods.get("new"))["spec"]["nodeName"] == site.nodes["b"]
        assert condition(await node_of(site, "a"), "Ready")["status"] == "Unknown"
        await site.outages.recover("a")
        assert pod_ready(await pods.get())
        assert await pods.get("deleted") is None
        assert condition(await node_of(site, "a"), "Ready")["status"] == "True"


@pytest.mark.parametrize(
    ("outage", "why"), [("drain", "EvictionByEvictionAPI"), ("remove", "DeletionByPodGC")]
)
def test_a_node_that_is_drained_or_removed_loses_its_pods_alone(on_each_cluster, at_rest, outage, why):
    @on_each_cluster
    async def _(site, pods):
        await pods.create("elsewhere", nodeName=site.nodes["c"])
        pod = await pods.create()
        await getattr(site.outages, outage)("a")
        assert await pods.get() is None
        last = (await versions_until_gone(site, pod))[-1]
        assert (last["status"]["phase"], condition(last, "DisruptionTarget")["reason"]) == ("Failed", why)
        await pods.create()
        await at_rest(site)
        assert {each["spec"]["nodeName"] for each in await pods.all()} == {site.nodes["b"], site.nodes["c"]}
        nodes = {each["metadata"]["name"]: each for each in (await site.client.list(NODES))["items"]}
        assert (
            nodes[site.nodes["a"]]["spec"]["unschedulable"]
            if outage == "drain"
            else site.nodes["a"] not in nodes
        )


def test_the_last_node_must_stay_and_a_vanished_one_is_gone_for_good(run_on):
    async def story(site, pods):
        await site.outages.remove("a")
        await site.outages.drain("b")
        with pytest.raises(SuiteError, match="node c is the last one"):
            await site.outages.silence("c")
        with pytest.raises(SuiteError, match="node a has vanished"):
            await site.outages.recover("a")

    run_on(ClusterInfo("embedded"), story)


def test_a_privileged_pod_is_admitted_and_starts(on_each_cluster):
    @on_each_cluster
    async def _(site, pods):
        privileged = {"privileged": True}
        await pods.create(containers=[{"name": "main", "image": "i", "securityContext": privileged}])
        assert (await pods.until(pod_ready))["spec"]["containers"][0]["securityContext"] == privileged
