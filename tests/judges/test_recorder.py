"""The recorder, on a written log of events."""

import asyncio

import pytest

from sandbox_conformance.errors import SuiteError
from sandbox_conformance.gateway import Call
from sandbox_conformance.history import Recorder
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import CONFIG_MAPS, LEASES, NODES, PODS, SERVICES, Target
from sandbox_conformance.kube.transport import ApiError


class Cluster:
    """A written log of events. A watch shows them as far as `shown` says for its kind."""

    def __init__(self):
        self.log, self.shown, self.served = [], {}, True

    def write(self, event, resource, name, namespace="n", uid=None, **metadata):
        version = str(len(self.log) + 1)
        identity = {
            "name": name,
            "namespace": namespace,
            "uid": uid or f"{resource.plural}/{namespace}/{name}",
        }
        self.log.append((resource, event, {"metadata": {**identity, **metadata, "resourceVersion": version}}))

    def _events(self, resource, namespace):
        return [
            (e, obj) for kind, e, obj in self.log if (kind, objects.namespace(obj)) == (resource, namespace)
        ]

    async def list(self, resource, namespace, resourceVersion=None, resourceVersionMatch=None):
        if not self.served:
            raise ApiError(404, "NotFound", "no such kind")
        version = int(resourceVersion) if resourceVersionMatch == "Exact" else len(self.log)
        events = [each for each in self._events(resource, namespace) if objects.version(each[1]) <= version]
        latest = {objects.name(obj): (event, obj) for event, obj in events}
        items = [obj for event, obj in latest.values() if event != "DELETED"]
        return {"metadata": {"resourceVersion": str(version)}, "items": items}

    async def watch(self, resource, namespace, since):
        since = int(since)
        while True:
            for event, obj in self._events(resource, namespace):
                if since < objects.version(obj) <= self.shown.get(resource, len(self.log)):
                    since = objects.version(obj)
                    if event == "END":
                        return
                    yield event, obj
            await asyncio.sleep(0)

    async def create(self, resource, namespace, obj):
        assert obj["spec"] == resource.kind
        self.write("ADDED", resource, namespace=namespace, **obj["metadata"])

    async def delete(self, resource, namespace, name):
        self.write("DELETED", resource, name, namespace)


async def turns():
    for _ in range(20):
        await asyncio.sleep(0)


@pytest.fixture
def cluster():
    return Cluster()


@pytest.fixture
def record(cluster):
    def run(script):
        async def main():
            recorder = Recorder(cluster, ["n", "m"], {kind: {"spec": kind.kind} for kind in (PODS, SERVICES)})
            await recorder.start()
            async with asyncio.timeout(2):
                await script(recorder)
            recorder.stop()
            await turns()
            assert len(asyncio.all_tasks()) == 1
            return recorder

        return asyncio.run(main())

    return run


def told(changes):
    return [
        (
            each.version,
            each.resource.kind,
            each.before and objects.version(each.before),
            each.after is not None,
        )
        for each in changes
    ]


def test_the_history_is_whole_and_sorted_though_watches_lag(cluster, record):
    async def script(recorder):
        cluster.shown[PODS] = 1
        cluster.write("MODIFIED", PODS, "p")
        cluster.write("DELETED", PODS, "p")
        cluster.write("ADDED", SERVICES, "s", "m")
        await turns()
        assert (recorder.version, recorder.changed.is_set()) == (4, True)
        closing = asyncio.create_task(recorder.close([]))
        await turns()
        assert not closing.done()
        cluster.shown.clear()
        await closing
        assert recorder.version == 4

    cluster.write("ADDED", PODS, "p")
    recorder = record(script)
    assert [each.version for each in recorder.changes] == [1, 4, 2, 3]
    assert told(recorder.history()) == [
        (1, "Pod", None, True),
        (2, "Pod", 1, True),
        (3, "Pod", 2, False),
        (4, "Service", None, True),
    ]


def test_what_is_written_after_the_first_marker_is_left_out(cluster, record):
    async def create(resource, namespace, obj):
        await Cluster.create(cluster, resource, namespace, obj)
        cluster.write("ADDED", SERVICES, f"late-{len(cluster.log)}", "m")

    async def script(recorder):
        await recorder.close([])
        await recorder.remove_markers()

    cluster.create = create
    recorder = record(script)
    assert (len(recorder.changes), recorder.history()) == (3, [])
    made, removed = (
        [(k, o["metadata"]["uid"]) for k, e, o in cluster.log if e == at] for at in ("ADDED", "DELETED")
    )
    assert removed == made[::2]


@pytest.mark.parametrize(
    ("event", "name", "uid"),
    [
        ("ADDED", "p", None),
        ("MODIFIED", "q", None),
        ("DELETED", "q", None),
        ("MODIFIED", "p", "new"),
        ("END", "p", None),
    ],
)
@pytest.mark.parametrize("resource", [PODS, CONFIG_MAPS])
def test_a_gap_is_an_error(cluster, record, resource, event, name, uid):
    async def script(recorder):
        if resource != PODS:
            await recorder.add(resource, [])
        recorder.check()
        cluster.write(event, resource, name, uid=uid)
        cluster.shown[SERVICES] = 0 if resource == PODS else 99
        await turns()
        with pytest.raises(SuiteError, match="the history has a gap"):
            recorder.check()
        with pytest.raises(SuiteError, match="the history has a gap"):
            await recorder.close([])

    cluster.write("ADDED", resource, "p")
    record(script)


def test_a_further_kind_is_recorded_from_the_start(cluster, record):
    async def script(recorder):
        cluster.write("MODIFIED", CONFIG_MAPS, "old")
        cluster.write("ADDED", CONFIG_MAPS, "new", "m")
        await recorder.add(CONFIG_MAPS, [])
        assert told(recorder.changes) == [
            (1, "ConfigMap", None, True),
            (2, "ConfigMap", 1, True),
            (3, "ConfigMap", None, True),
        ]

    cluster.write("ADDED", CONFIG_MAPS, "old")
    assert record(script).resources == {PODS, SERVICES, CONFIG_MAPS}


def call(verb, path, **outcome):
    return Call(0, verb, path, Target.parse(path), "", **outcome)


@pytest.mark.parametrize("events", [["ADDED"], ["MODIFIED"], ["DELETED"], ["ADDED", "DELETED"]], ids="+".join)
@pytest.mark.parametrize("closing", [True, False], ids=["at the end", "when it is added"])
def test_a_further_kinds_watch_is_waited_for(cluster, record, events, closing):
    async def script(recorder):
        if closing:
            await recorder.add(CONFIG_MAPS, [])
        cluster.shown[CONFIG_MAPS] = 1
        for event in events:
            cluster.write(event, CONFIG_MAPS, "new" if "ADDED" in events else "old")
        calls = [call("patch", CONFIG_MAPS.path("n", "new"), creates=True, version=2)] * (len(events) == 2)
        calls += [
            call("create", PODS.path("n"), version=99),
            call("create", CONFIG_MAPS.path("other"), version=99),
            call("deletecollection", CONFIG_MAPS.path("n"), version=99),
            call("create", CONFIG_MAPS.path("n")),
        ]
        waiting = asyncio.create_task(recorder.close(calls) if closing else recorder.add(CONFIG_MAPS, calls))
        for shown in range(len(events)):
            await asyncio.sleep(0.02)
            assert not waiting.done()
            cluster.shown[CONFIG_MAPS] = shown + 2
        await waiting
        assert len(recorder.changes) == 1 + len(events)

    cluster.write("ADDED", CONFIG_MAPS, "old")
    record(script)


def test_an_object_that_is_newer_than_the_list_is_not_waited_out(cluster, record):
    async def list_then_write(resource, namespace, **query):
        listing = await Cluster.list(cluster, resource, namespace, **query)
        if not query:
            cluster.write("ADDED", resource, "late", namespace)
            await turns()
        return listing

    async def script(recorder):
        cluster.list = list_then_write
        await recorder.add(CONFIG_MAPS, [])

    assert len(record(script).changes) == 2


@pytest.mark.parametrize(("resource", "why"), [(NODES, "only namespaced"), (CONFIG_MAPS, "no such kind")])
def test_a_kind_that_cannot_be_recorded_is_an_error(cluster, record, resource, why):
    async def script(recorder):
        cluster.served = resource == NODES
        with pytest.raises(SuiteError, match=why):
            await recorder.add(resource, [])

    assert resource not in record(script).resources


def test_leases_do_not_disturb_the_rest(cluster, record):
    async def script(recorder):
        cluster.write("ADDED", LEASES, "l")
        await recorder.add(LEASES, [])
        assert (len(recorder.changes), recorder.last_change) == (1, 0)
        cluster.write("ADDED", PODS, "p")
        await turns()
        assert recorder.last_change == recorder.changes[-1].at > 0

    record(script)


def test_an_object_from_a_list_gets_the_kind_that_the_list_leaves_out(cluster, record):
    cluster.write("ADDED", PODS, "p")
    [change] = record(lambda recorder: turns()).changes
    assert (change.obj["apiVersion"], change.obj["kind"]) == ("v1", "Pod")


def test_a_version_shares_with_the_last_only_what_is_unchanged(cluster, record):
    async def script(recorder):
        for event, flag in (("ADDED", 1), ("MODIFIED", True)):
            cluster.write(event, PODS, "p", labels={"a": "b"})
            cluster.log[-1][2].update(spec={"c": "d"}, status={"flag": flag})
        await turns()

    change = record(script).changes[-1]
    assert change.after["spec"] is change.before["spec"]
    assert change.after["metadata"]["labels"] is change.before["metadata"]["labels"]
    assert change.after["status"]["flag"] is True
