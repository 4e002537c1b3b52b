"""Plays steps on a real Trial, whose rig is a written history and a clock that the test owns."""

import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from sandbox_conformance.apis.opensandbox import wire
from sandbox_conformance.apis.opensandbox.wire import POOLS, SANDBOXES
from sandbox_conformance.engine.rig import ControllerFailure, Rig
from sandbox_conformance.engine.scenario import Scenario, Step
from sandbox_conformance.engine.setup import Setup
from sandbox_conformance.engine.trial import Trial
from sandbox_conformance.engine.vocabulary import BoundStep, Definition, Vocabulary
from sandbox_conformance.gateway import Call, Fault
from sandbox_conformance.history import State
from sandbox_conformance.kube.resources import PODS, Target
from sandbox_conformance.limits import Limits

from .histories import NAMESPACE, READY, History

START = 1000.0
WALL_CLOCK = 1_700_000_000 - START


class WrittenRecord:
    def __init__(self, history):
        self.changes = history.changes
        self.resources = frozenset({PODS, POOLS, SANDBOXES})

    @property
    def version(self):
        return len(self.changes)

    @property
    def last_change(self):
        return self.changes[-1].at if self.changes else 0


class Stage(Rig):
    """What a test does not script stays as it is: the controller is up, and idle."""

    def __init__(self):
        self.history = History()
        self.began = self.history.now = START
        self.setup = Setup(SimpleNamespace(kind="embedded"), [], None, Path(), Limits())
        self.recorder = WrittenRecord(self.history)
        self.site = SimpleNamespace(
            namespaces=[NAMESPACE, "second"], client=None, pods=SimpleNamespace(busy=False, longest_wait=0)
        )
        self.gateway = SimpleNamespace(
            calls=[],
            faults=[],
            missing_permissions=set(),
            last_request=0,
            in_flight=0,
            watches=SimpleNamespace(last_delivery=0),
            waive_delay=lambda: None,
            fault_hit_since=lambda moment: any(at > moment for f in self.gateway.faults for at in f.fired),
        )
        self.controller = SimpleNamespace(
            secrets=[], log=str, lease_duration=0, is_upgrade=False, awaits_switch=False
        )
        self.own_versions, self.history_is_closed = set(), False
        self._state, self._applied = State(self.record), 0
        self.up, self.runnable, self.crashed, self.starvation = True, False, False, 100.0
        self.pruned = []
        self.unrecorded = {}
        """By kind: changes that appear only once a check asks about it."""
        self._script = []
        self.ended = {}
        """By each step's index, the seconds since the start."""

    controller_is_up = property(lambda self: self.up)
    controller_started = START
    seconds = property(lambda self: self.history.now - START)

    def start_controller(self): ...
    def check_suite(self): ...
    def catch_up(self): ...

    def pruned_fields(self):
        return self.pruned

    def check_controller(self):
        if self.crashed:
            raise ControllerFailure("the controller crashed")

    def controller_runnable(self):
        return self.runnable

    def starved(self):
        return self.starvation

    starved_with_suite = starved

    def record(self, resource):
        if resource in self.unrecorded:
            self.recorder.resources |= {resource}
            self.recorder.changes.extend(self.unrecorded.pop(resource))
        return self.state

    def close_history(self):
        self.history_is_closed = True
        return self.closed_history()

    def closed_history(self):
        return sorted(self.recorder.changes, key=lambda change: change.version)

    def pause(self, seconds):
        self.history.wait(max(seconds, 1e-6))
        assert self.seconds < 400, "the step waits for ever"
        while self._script and self._script[0][0] <= self.seconds:
            self._script.pop(0)[1]()
        self.check_controller()

    def at(self, seconds, action):
        self._script = sorted([*self._script, (seconds, action)], key=lambda each: each[0])

    def keep_gateway_behind(self, *round_trips):
        """The next round trips through it take these seconds."""
        left = iter(round_trips)
        self.catch_up = lambda: self.history.wait(next(left, 0))

    def set_at(self, seconds, **attributes):
        self.at(seconds, lambda: vars(self).update(attributes))

    def request(self, verb="patch", resource=PODS, name="p"):
        target = Target(resource.group, resource.version, resource.plural, NAMESPACE, name)
        call = Call(self.history.now, verb, target.path, target, "", self.history.now, 409)
        self.gateway.calls.append(call)
        self.gateway.last_request = call.at
        return call

    def fault(self, *hits):
        """It refuses a write to the pod "p" at each of these seconds."""
        self.gateway.faults.append(fault := Fault("a fault"))
        for seconds in hits:
            self.at(seconds, lambda: fault.fire(self.request()))
        return fault

    def pool(self, *pods, name="pool"):
        self.history.put(POOLS, name, by="suite")
        for pod in pods:
            self.history.put(PODS, pod, READY, self.history.owner(POOLS, name))

    def sandbox(self, *pods, name="a"):
        """It is made, or changed, to hold these."""
        record = {wire.ALLOC_STATUS: '{"pods": [' + ", ".join(f'"{pod}"' for pod in pods) + "]}"}
        patch = {"metadata": {"annotations": record}, "spec": {"poolRef": "pool", "replicas": 9}}
        self.history.put(SANDBOXES, name, patch, by="suite")

    def play(self, *steps, features=("core",)):
        """Each is a bundled step's text, or a user's step that `when` or `then` made. Returns the result."""
        played = [_bundled(step) if isinstance(step, str) else step for step in steps]
        scenario = Scenario(
            "id", "opensandbox", features, "", "A promise", tuple(s for s, _ in played), Path()
        )
        trial = Trial(scenario, self.setup)
        trial._open_rig = lambda *_: self
        self.world, stopped = trial.start(), None
        self.world._writer.made += [change.obj for change in self.history.changes if not change.call]
        try:
            for index, (step, bound) in enumerate(played):
                trial.begin_step(step.kind, step.text)
                try:
                    trial.perform(bound, {})
                finally:
                    self.ended[index] = round(self.seconds, 2)
        except (Exception, pytest.fail.Exception) as error:
            stopped = error
        self.result = trial.judge(stopped).result
        return self.result["outcome"]

    message = property(lambda self: self.result["message"])
    failure = property(lambda self: self.result["failure"])
    statuses = property(lambda self: [step["status"] for step in self.result["steps"]])


def _bundled(text):
    """Each further line is a row of its table, as `key | value`."""
    line, *rows = text.split("\n")
    keyword, _, words = line.partition(" ")
    step = Step(keyword, keyword.lower(), words, table=tuple(tuple(row.split(" | ")) for row in rows))
    return step, Vocabulary("opensandbox").bind(step)


def users(kind, function, *values):
    definition = Definition(None, kind, "mine", function, None)
    return Step(kind.title(), kind, f"my {kind}"), BoundStep(definition, list(values), {})


def when(action=lambda: None):
    def act(world):
        action()

    return users("when", act)


def then(function, *values):
    return users("then", function, *values)


@pytest.fixture
def stage(monkeypatch):
    made = Stage()
    clock = SimpleNamespace(
        monotonic=lambda: made.history.now,
        time=lambda: made.history.now + WALL_CLOCK,
        sleep=made.history.wait,
    )
    for name in ("monotonic", "time", "sleep"):
        monkeypatch.setattr(time, name, getattr(clock, name))
    return made
