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


def task(name, **process):
    return {"name": name, "process": {"command": ["work"], **process}}


async def ask(pod, method, path, body=None, seconds=10):
    """The status, and the body if it is JSON."""
    url, timeout = f"http://{pod['status']['podIP']}:{PORT}{path}", aiohttp.ClientTimeout(seconds)
    async with aiohttp.request(method, url, json=body, timeout=timeout) as reply:
        is_json = reply.content_type == "application/json"
        return reply.status, orjson.loads(await reply.read()) if is_json else None


async def call(pod, path, body=None):
    status, tasks = await ask(pod, "GET" if body is None else "POST", path, body)
    return [each["name"] for each in tasks] if status == 200 else status


async def ending_of(pod, name):
    _, report = await ask(pod, "GET", f"/tasks/{name}")
    ending = report["processStatus"]["terminated"]
    return ending["exitCode"], ending["reason"], "message" in ending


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
        assert [await call(pod, "/setTasks", [task("t")]) for _ in range(2)] == [["t"], ["t"]]
        assert len(executors.runs) == 1


def test_a_stopped_task_is_listed_unchanged_for_a_while_and_is_not_revived():
    @with_an_executor
    async def _(site, pod, executors):
        async def gone():
            return await call(pod, "/getTasks") == []

        started = await ask(pod, "POST", "/setTasks", [task("t")])
        assert await ask(pod, "POST", "/setTasks", []) == started
        await call(pod, "/setTasks", [task("t")])
        assert not executors.runs[0].running
        await poll(gone, "the task is still listed", seconds=10)


def test_a_new_task_starts_beside_one_that_is_stopping_but_not_beside_one_that_runs():
    @with_an_executor
    async def _(site, pod, executors):
        executors.slow_to_stop = True
        await call(pod, "/setTasks", [task("old")])
        assert await call(pod, "/setTasks", [task("old"), task("new")]) == 500
        assert await call(pod, "/setTasks", [task("new")]) == ["old", "new"]
        executors.finish_stopping()
        assert await call(pod, "/getTasks") == ["new"]


def test_single_tasks_can_be_created_read_and_deleted():
    @with_an_executor
    async def _(site, pod, executors):
        executors.slow_to_stop = True
        assert await ask(pod, "GET", "/health") == (200, {"status": "healthy"})
        status, refusal = await ask(pod, "GET", "/tasks/t")
        assert (status, refusal["code"]) == (404, "Not Found")
        status, created = await ask(pod, "POST", "/tasks", task("t"))
        assert (status, created["process"]) == (201, {"command": ["work"]})
        refused = [(await ask(pod, "POST", "/tasks", each))[0] for each in (task("t"), task("u"), {})]
        assert refused == [500, 500, 400]
        assert [await ask(pod, "DELETE", f"/tasks/{name}") for name in "tu"] == [(204, None)] * 2
        assert await ask(pod, "GET", "/tasks/t") == (200, created)
        assert [bool(run.told_to_stop) for run in executors.runs] == [True]
        assert [await call(pod, path) for path in ("/tasks", "/setTasks", "/other")] == [405, 405, 404]


@pytest.mark.parametrize(
    "ending", [(0, "Succeeded", False), (3, "Failed", False), (137, "ProcessCrashed", True)]
)
def test_only_a_killed_task_ends_with_a_message(ending):
    @with_an_executor
    async def _(site, pod, executors):
        await call(pod, "/setTasks", [task("t")])
        executors.runs[0].exit(ending[0])
        assert await ending_of(pod, "t") == ending


def test_a_task_without_a_command_fails_to_start():
    @with_an_executor
    async def _(site, pod, executors):
        assert await call(pod, "/setTasks", [task("t", command=[])]) == 500
        assert await ending_of(pod, "t") == (1, "StartFailed", True)
        assert executors.runs == []


def test_a_hook_holds_up_other_calls_and_fails_its_task_if_the_caller_hangs_up():
    @with_an_executor
    async def _(site, pod, executors):
        async def has_arrived():
            return bool(executors.calls)

        executors.hook_seconds = 60
        hooked = task("t", lifecycle={"preStart": {"exec": {"command": ["mount"]}}})
        caller = asyncio.create_task(call(pod, "/setTasks", [hooked]))
        await poll(has_arrived, "no call has arrived")
        with pytest.raises(TimeoutError):
            await ask(pod, "GET", "/getTasks", seconds=0.1)
        caller.cancel()
        assert await ending_of(pod, "t") == (1, "PreStartHookFailed", True)
        assert executors.runs == []


def test_a_silent_executor_ignores_the_call_and_keeps_its_task():
    @with_an_executor
    async def _(site, pod, executors):
        await call(pod, "/setTasks", [task("t")])
        executors.silence = NoAnswer.ERROR
        assert await call(pod, "/setTasks", []) == 500
        executors.silence, executors.calls_to_drop = None, 1
        with pytest.raises(aiohttp.ClientError):
            await call(pod, "/setTasks", [])
        assert await call(pod, "/getTasks") == ["t"]


def test_a_lost_task_can_be_started_again():
    @with_an_executor
    async def _(site, pod, executors):
        await call(pod, "/setTasks", [task("t")])
        executors.lose_tasks()
        assert await call(pod, "/getTasks") == []
        await call(pod, "/setTasks", [task("t")])
        assert [run.running for run in executors.runs] == [False, True]


def test_a_malformed_list_of_tasks_is_refused():
    mistyped = [task(1), task("t", args=[1]), task("t", env=[{"value": 1}]), task("t", timeoutSeconds=True)]

    @with_an_executor
    async def _(site, pod, executors):
        for body in (task("t"), 1, [1], *([each] for each in mistyped)):
            assert await call(pod, "/setTasks", body) == 400, body


def test_a_task_without_a_name_is_passed_over():
    @with_an_executor
    async def _(site, pod, executors):
        assert await call(pod, "/setTasks", [{}, None, task("t", args=None)]) == ["t"]


def test_a_call_to_a_deleted_pod_is_logged():
    @with_an_executor
    async def _(site, pod, executors):
        async def gone():
            return not (await site.client.list(PODS, site.namespaces[0]))["items"]

        await site.client.delete(PODS, site.namespaces[0], "p")
        await poll(gone, "the pod is still there", seconds=20)
        await call(pod, "/getTasks")
        assert [objects.uid(each.pod) for each in executors.calls] == [objects.uid(pod)]
