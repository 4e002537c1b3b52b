"""PodControl, with the same assertions on the embedded cluster and on real KWOK."""

import asyncio
import re

import orjson
import pytest

from sandbox_conformance.cluster import MARKER_LABEL, ClusterInfo, Start
from sandbox_conformance.errors import SuiteError
from sandbox_conformance.kube.objects import condition, dig, pod_ready, terminating, uid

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
