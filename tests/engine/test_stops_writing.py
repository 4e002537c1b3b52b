"""The step "the controller stops writing", on a clock that the test moves."""

from types import SimpleNamespace

import pytest
from sandbox_conformance.bundled.steps import convergence

from sandbox_conformance.engine.expectations import Unmet
from sandbox_conformance.limits import Limits


def watch(monkeypatch, writes, restart_ends=0):
    """Returns when the step passed. As in a real run, a wait lasts until a restart is over."""
    now = 0
    rig = SimpleNamespace(
        setup=SimpleNamespace(limits=Limits()), gateway=SimpleNamespace(calls=[]), controller_started=0
    )

    def wait_until(moment):
        nonlocal now
        now, rig.controller_started = max(moment, restart_ends), restart_ends
        rig.gateway.calls = [
            SimpleNamespace(at=at, is_write=True, is_chatter=False) for at in writes if at <= now
        ]

    monkeypatch.setattr(convergence, "time", SimpleNamespace(monotonic=lambda: now))
    expect = SimpleNamespace(stimulus=0, wait_until=wait_until)
    convergence.stops_writing(SimpleNamespace(rig=rig, expect=expect))
    return now


def test_catching_up_after_a_slow_restart_is_no_failure(monkeypatch):
    assert watch(monkeypatch, writes=[11, 12], restart_ends=11.5) == 12 + Limits().never


@pytest.mark.parametrize("restart_ends", [0, 11], ids=["running", "restarted"])
def test_endless_writes_fail(monkeypatch, restart_ends):
    with pytest.raises(Unmet, match="keeps-writing"):
        watch(monkeypatch, range(restart_ends + 1, 100, 5), restart_ends)
