"""The stand-ins for exec and for task executors, as a controller's client meets them."""

import asyncio

import aiohttp
import orjson
import pytest
from kubernetes import client, config, stream

from sandbox_conformance import cluster
from sandbox_conformance.apis.opensandbox.exec_stand_in import ExecStandIn
from sandbox_conformance.apis.opensandbox.executor_stand_in import PORT, ExecutorStandIn, NoAnswer
from sandbox_conformance.cluster.waiting import poll
from sandbox_conformance.gateway import Gateway
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.listener import listen
from sandbox_conformance.kube.resources import PODS
from sandbox_conformance.kube.transport import Request

POD = {
    "metadata": {"name": "p"},
    "spec": {
        "schedulerName": cluster.SCHEDULER_NAME,
        "containers": [{"name": "main", "image": "i"}, {"name": "logger", "image": "i"}],
    },
}


def with_a_running_pod(story):
    async def main():
        async with cluster.open_site(cluster.ClusterInfo("embedded"), []) as site:
            await site.pods.advance(await site.client.create(PODS, site.namespaces[0], POD))
            await story(site, await site.client.get(PODS, site.namespaces[0], "p"))

    asyncio.run(main())


def exec_gateway(site):
    gateway = Gateway(site.transport, site.namespaces)
    gateway.handlers["pods", "exec"] = ExecStandIn(site.client, site.pods).answer
    return gateway


async def restart_counts(site):
    pod = await site.client.get(PODS, site.namespaces[0], "p")
    return [status["restartCount"] for status in pod["status"]["containerStatuses"]]


def test_an_exec_over_websocket_succeeds_and_restarts_its_container(tmp_path):
    def run_command(namespace):
        api = client.CoreV1Api(config.new_client_from_config(str(tmp_path / "config")))
        options = {"container": "logger", "command": ["kill", "1"], "stdout": True, "_preload_content": False}
        session = stream.stream(api.connect_get_namespaced_pod_exec, "p", namespace, **options)
        session.run_forever(timeout=10)
        return session.returncode

    @with_a_running_pod
    async def _(site, pod):
        async with listen(exec_gateway(site)) as endpoint:
            endpoint.write_kubeconfig(tmp_path / "config")
            assert await asyncio.to_thread(run_command, site.namespaces[0]) == 0
        assert await restart_counts(site) == [0, 1]


@pytest.mark.parametrize(
    ("query", "counts"),
    [
        pytest.param({"container": "main", "command": "kill 1"}, [1, 0], id="valid"),
        pytest.param({"container": "other", "command": "kill 1"}, [0, 0], id="unknown-container"),
        pytest.param({"command": "kill 1"}, [0, 0], id="no-container"),
        pytest.param({"container": "main"}, [0, 0], id="no-command"),
    ],
)
def test_any_other_exec_gets_400_and_takes_effect_if_valid(query, counts):
    @with_a_running_pod
    async def _(site, pod):
        request = Request("POST", PODS.path(site.namespaces[0], "p", "exec"), query)
        assert (await exec_gateway(site).send(request)).status == 400
        assert await restart_counts(site) == counts


async def call(pod, path, body=None):
    url = f"http://{pod['status']['podIP']}:{PORT}{path}"
    async with aiohttp.request("GET" if body is None else "POST", url, json=body) as reply:
        return [task["name"] for task in orjson.loads(await reply.read())] if reply.ok else reply.status


def with_an_executor(story):
    @with_a_running_pod
    async def _(site, pod):
        if not site.addresses_bindable:
            pytest.skip("this machine cannot listen on pod addresses")
        async with ExecutorStandIn().serving(site.client, site.namespaces[0]) as executors:
            await story(site, pod, executors)


def test_a_task_that_is_set_twice_starts_once():
    @with_an_executor
    async def _(site, pod, executors):
        assert [await call(pod, "/setTasks", [{"name": "t"}]) for _ in range(2)] == [["t"], ["t"]]
        assert len(executors.runs) == 1


def test_a_task_that_is_slow_to_stop_keeps_the_next_one_out():
    @with_an_executor
    async def _(site, pod, executors):
        executors.slow_to_stop = True
        await call(pod, "/setTasks", [{"name": "old"}])
        assert await call(pod, "/setTasks", [{"name": "new"}]) == 500
        assert await call(pod, "/getTasks") == ["old"]
        executors.finish_stopping()
        assert await call(pod, "/setTasks", [{"name": "new"}]) == ["new"]


def test_a_silent_executor_ignores_the_call_and_keeps_its_task():
    @with_an_executor
    async def _(site, pod, executors):
        await call(pod, "/setTasks", [{"name": "t"}])
        executors.silence = NoAnswer.ERROR
        assert await call(pod, "/setTasks", []) == 500
        executors.silence, executors.calls_to_drop = None, 1
        with pytest.raises(aiohttp.ClientError):
            await call(pod, "/setTasks", [])
        assert await call(pod, "/getTasks") == ["t"]


def test_a_lost_task_can_be_started_again():
    @with_an_executor
    async def _(site, pod, executors):
        await call(pod, "/setTasks", [{"name": "t"}])
        executors.lose_tasks()
        assert await call(pod, "/getTasks") == []
        await call(pod, "/setTasks", [{"name": "t"}])
        assert [run.running for run in executors.runs] == [False, True]


@pytest.mark.parametrize("body", [{"name": "t"}, [{}], [1], 1])
def test_a_malformed_list_of_tasks_is_refused(body):
    @with_an_executor
    async def _(site, pod, executors):
        assert await call(pod, "/setTasks", body) == 400


def test_a_call_to_a_deleted_pod_is_logged():
    @with_an_executor
    async def _(site, pod, executors):
        async def gone():
            return not (await site.client.list(PODS, site.namespaces[0]))["items"]

        await site.client.delete(PODS, site.namespaces[0], "p")
        await poll(gone, "the pod is still there", seconds=20)
        await call(pod, "/getTasks")
        assert [objects.uid(each.pod) for each in executors.calls] == [objects.uid(pod)]
