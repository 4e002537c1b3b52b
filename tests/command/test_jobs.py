import os

import pytest

from sandbox_conformance.runs.jobs import default_jobs


@pytest.mark.parametrize(
    ("cluster", "cores", "jobs"),
    [("embedded", 2, 16), ("existing", 2, 16), ("kwok", 2, 8), ("kwok", 64, 16), ("kwok", None, 4)],
)
def test_a_control_plane_on_the_same_cores_halves_the_default_jobs(monkeypatch, cluster, cores, jobs):
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    assert default_jobs(cluster) == jobs
