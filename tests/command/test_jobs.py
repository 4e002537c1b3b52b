import os

import pytest

from sandbox_conformance.engine.catalog import load_specification
from sandbox_conformance.runs.admission import Admission
from sandbox_conformance.runs.durations import expected_seconds, starting_order
from sandbox_conformance.runs.jobs import default_jobs


@pytest.mark.parametrize(
    ("cluster", "cores", "jobs"),
    [("embedded", 2, 16), ("existing", 2, 16), ("kwok", 2, 8), ("kwok", 64, 16), ("kwok", None, 4)],
)
def test_a_control_plane_on_the_same_cores_halves_the_default_jobs(monkeypatch, cluster, cores, jobs):
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    assert default_jobs(cluster) == jobs


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)


@pytest.mark.parametrize(
    ("running", "starting", "has_room"), [(15, 15, True), (16, 2, False), (47, 1, True), (48, 0, False)]
)
def test_more_than_the_default_start_only_while_the_cores_keep_up(two_cores, running, starting, has_room):
    assert Admission.of(None, "embedded").has_room(running, starting) == has_room


@pytest.mark.parametrize(
    ("jobs", "cluster", "most"), [(3, "embedded", 3), (None, "kwok", 8), (60, "kwok", 60)]
)
def test_the_users_number_and_a_real_control_plane_are_never_exceeded(two_cores, jobs, cluster, most):
    admission = Admission.of(jobs, cluster)
    assert admission.has_room(most - 1, most - 1) and not admission.has_room(most, 0)


@pytest.fixture(scope="module")
def bundled():
    return {each.id: each for each in load_specification(["opensandbox"]).scenarios}


def test_a_scenario_is_expected_to_last_longer_for_each_wait_in_its_text(bundled):
    by_length = ["pool-min", "quiet-at-rest", "failover-killed", "lag-retry-limit"]
    seconds = [expected_seconds(bundled[name]) for name in by_length]
    assert seconds == sorted(set(seconds))


def test_long_scenarios_start_early_but_not_together(bundled):
    scenarios = list(bundled.values())
    order = starting_order(scenarios)
    assert sorted(order) == list(range(len(scenarios)))
    long = [place for place, index in enumerate(order) if expected_seconds(scenarios[index]) >= 15]
    assert 3 * len(long) < max(long) < len(order) / 2


def test_a_filter_leaves_the_catalog_and_the_played_scenarios_as_they_are(bundled):
    played = bundled["pool-min"]
    catalog = load_specification(["opensandbox"], is_played=lambda each: each.id == played.id)
    assert [(each.id, each.steps) for each in catalog.scenarios] == [
        (s.id, s.steps) for s in bundled.values()
    ]
    assert played in catalog.scenarios
