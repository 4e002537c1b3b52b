"""A Then that cannot fail is an error."""

import functools
import json
import logging
import operator
import subprocess
import sys
from dataclasses import replace
from unittest import TestCase

import allure
import pytest

from sandbox_conformance.apis.values import count
from sandbox_conformance.authoring import PODS, Eventually, Never
from sandbox_conformance.engine.performing import perform
from sandbox_conformance.engine.reach import Reach
from sandbox_conformance.engine.reading import Reading

from .stage import then, users


def fine(state):
    return None


def demand(condition=True):
    if not condition:
        raise ValueError


def through_a_helper(world):
    demand(world)


def recursive(world, again=False):
    if again:
        recursive(world)


def logs(world):
    logging.getLogger(__name__).info(json.dumps(world.state.all(PODS)))
    allure.attach("text", "name")


def forgets_its_check(world):
    def check(state):
        raise ValueError


def calls_its_check(world):
    def check():
        raise ValueError

    check()


def imports_late(world):
    import pluggy

    pluggy.PluginManager(world)


class Checker:
    def __init__(self):
        self.harmless = True

    def method(self):
        raise ValueError

    @staticmethod
    def static():
        raise ValueError

    @classmethod
    def of_class(cls):
        raise ValueError

    @property
    def read(self):
        raise ValueError

    name = property(operator.attrgetter("harmless"))

    def passes_on(self):
        self.method()


class Picky:
    def __init__(self):
        raise ValueError


class Guard:
    def __exit__(self, *_):
        raise ValueError


class Gate:
    def __enter__(self):
        raise ValueError


class Called:
    def __call__(self):
        raise ValueError


def closure(check):
    return lambda world: check()


CHECKER, CALLED = Checker(), Called()
BY_NAME, IN_ORDER = {"one": demand}, [demand]
CAN_RAISE = {
    "itself": demand,
    "helper": through_a_helper,
    "inner function": calls_its_check,
    "comprehension": lambda world: [demand(each) for each in world],
    "pytest.fail": lambda world: pytest.fail("no"),
    "late import": imports_late,
    "subprocess": lambda world: subprocess.run([], check=True),
    "unittest": lambda world: TestCase().assertTrue(world),
    "method": lambda world: CHECKER.method(),
    "static method": lambda world: Checker.static(),
    "class method": lambda world: Checker.of_class(),
    "property": lambda world: CHECKER.read,
    "bound method": CHECKER.passes_on,
    "constructor": lambda world: Picky(),
    "exit": lambda world: Guard(),
    "enter": lambda world: Gate(),
    "callable": lambda world: CALLED(),
    "closure": closure(demand),
    "default": lambda world, check=demand: check(),
    "keyword default": lambda world, *, check=demand: check(),
    "partial": functools.partial(demand),
    "partial's argument": functools.partial(closure, demand),
    "partial's keyword": functools.partial(closure, check=demand),
    "dict": lambda world: BY_NAME["one"](),
    "list": lambda world: IN_ORDER[0](),
    "cached": closure(functools.cache(demand)),
    "decorated": closure(allure.step("title")(demand)),
}
CANNOT = {
    "empty": lambda world: None,
    "compares": lambda world: world.state.all(PODS) == [] or None,
    "logs": logs,
    "calls ours": lambda world: count("1"),
    "holds data": lambda world, data=(CHECKER,): world.read,
    "plain property": lambda world: CHECKER.name,
    "recursive": recursive,
    "forgets": forgets_its_check,
    "other method": lambda world: Checker().harmless,
    "decorated": allure.step("title")(recursive),
}


@pytest.mark.parametrize("name", CAN_RAISE)
def test_a_function_that_can_raise(name):
    assert Reach(CAN_RAISE[name]).can_raise


@pytest.mark.parametrize("name", CANNOT)
def test_a_function_that_cannot(name):
    assert not Reach(CANNOT[name]).can_raise


def test_a_fixture_may_be_the_check(request, record_property, tmp_path):
    assert Reach(lambda world, check: check(), [demand]).can_raise
    assert not Reach(
        lambda world, request: request.getfixturevalue("x"), [request, record_property, tmp_path]
    ).can_raise


def test_a_step_in_an_installed_package_is_read_all_the_same():
    namespace = {"__name__": "theirs.steps"}
    exec(
        compile("def step(world): helper()\ndef helper(): pass", "site-packages/theirs.py", "exec"), namespace
    )
    assert not Reach(namespace["step"]).can_raise
    assert not Reach(allure.step("title")(namespace["step"])).can_raise
    assert Reach(closure(namespace["step"])).can_raise


def asserts(world):
    assert world.namespace == "elsewhere", "wrong \x1b[31mplace"


class Rule:
    def sound(self):
        if not self:
            demand(False)

    def hollow(self):
        json.dumps([])


REGISTRY = [Rule()]


def checks_each_of_none(world):
    for _ in world.state.all(PODS):
        world.never(fine)


@pytest.mark.parametrize(
    ("function", "outcome", "message"),
    [
        (lambda world: None, "error", "'mine' cannot fail"),
        (checks_each_of_none, "error", "cannot fail"),
        (through_a_helper, "passed", ""),
        (lambda world: [getattr(each, "".join("sound"))() for each in REGISTRY] and None, "passed", ""),
        (
            lambda world: [getattr(each, "".join("hollow"))() for each in REGISTRY] and None,
            "error",
            "cannot fail",
        ),
        (lambda world: Never(("n", "a"), fine), "error", "'n' is no subject"),
        (lambda world: world.eventually(fine), "passed", ""),
        (lambda world: Eventually((), fine), "passed", ""),
        (lambda world: [Eventually((), fine), Never((), lambda state: "seen")], "failed", "seen"),
        (lambda world: Never((), fine) and Eventually((), fine), "error", "no step returned it"),
        (lambda world: False, "error", "returned False"),
        (lambda world: [], "error", "returned []"),
        (lambda world: [Eventually((), fine), "text"], "error", "decides nothing"),
        (asserts, "failed", "wrong place"),
        (lambda world: pytest.fail("no good"), "failed", "no good"),
        (lambda world: pytest.fail(""), "failed", "an assertion of the step failed"),
        (lambda world: pytest.fail("Timeout from pytest-timeout"), "error", "Timeout"),
        (lambda world: demand(False), "error", "ValueError"),
    ],
)
def test_what_comes_of_a_users_then(stage, function, outcome, message):
    earlier = then(lambda world: world.eventually(fine))
    assert stage.play(earlier, then(function)) == outcome
    assert message in stage.message
    assert sys.getprofile() is None


def test_a_profiler_is_put_back():
    def profiler(*_): ...

    sys.setprofile(profiler)
    with Reach(fine).following():
        pass
    found = sys.getprofile()
    sys.setprofile(None)
    assert found is profiler


def test_a_closure_may_lack_a_value():
    def step(world):
        return later

    assert not Reach(step).can_raise
    later = None


@pytest.mark.parametrize("kind", ["given", "when"])
def test_an_assert_outside_a_then_is_no_judgement(stage, kind):
    assert stage.play(users(kind, asserts)) == "error"
    assert "wrong place" in stage.message


def test_a_step_gets_its_table_and_fixtures_and_a_fixture_may_be_its_check(stage):
    got = []
    stage.play(then(lambda world: world.eventually(fine)))
    _, bound = then(lambda world, table, check: got.extend([table, check]))
    perform(replace(bound, keywords={"table": {"a": "b"}}), "then", stage.world, {"check": demand})
    assert got == [{"a": "b"}, demand]
    assert stage.world.reading == Reading()


def test_an_assert_of_a_bundled_step_is_our_own_fault(stage):
    def step(world):
        raise AssertionError

    step.__module__ = "sandbox_conformance.bundled.steps.pods"
    assert stage.play(then(step)) == "error"
