"""The endings that the suite gives a Job, in the Job controller's place."""

import pytest

from sandbox_conformance.apis.opensandbox.pause import job_ending
from sandbox_conformance.kube.objects import condition
from sandbox_conformance.kube.resources import JOBS

POD = {"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "i"}]}}


def test_the_server_takes_both_endings(on_each_cluster):
    @on_each_cluster
    async def _(site, pods):
        server = await site.client.request("GET", "/version")
        for name, kind in {"good": "Complete", "bad": "Failed"}.items():
            job = {"metadata": {"name": name}, "spec": {"template": POD}}
            await site.client.create(JOBS, pods.namespace, job)
            ending = job_ending(name == "good", server)
            ended = await site.client.patch(JOBS, pods.namespace, name, ending, subresource="status")
            assert condition(ended, kind)["status"] == "True"


@pytest.mark.parametrize(
    ("minor", "kinds"),
    [
        ("30", ["Complete"]),
        ("30+", ["Complete"]),
        ("31", ["SuccessCriteriaMet", "Complete"]),
    ],
)
def test_the_interim_condition_is_left_out_before_kubernetes_1_31(minor, kinds):
    conditions = job_ending(True, {"major": "1", "minor": minor})["status"]["conditions"]
    assert [each["type"] for each in conditions] == kinds
