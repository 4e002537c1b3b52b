"""A Given sets its scene although the controller has a fault that the scenario is not about."""

import sys

import pytest

# As agent-sandbox v0.5.6 does now and then: one member too many, and then it drops one that has a pod by now.
OVERSHOOTS = """
import asyncio
from sandbox_conformance.bundled.reference_controller import main
from sandbox_conformance.bundled.reference_controller.agent_sandbox.pools import WarmPoolReconciler

fill = WarmPoolReconciler.fill

async def overshoot(self, pool):
    older = {each.key for each in self.living(pool)}
    await fill(self, pool)
    fresh = [each.key for each in self.living(pool) if each.key not in older]
    if fresh:
        await asyncio.sleep(0.5)
        await self.create(pool, self.template(pool))
        await self.ledger.sandboxes.delete(self.ledger.sandboxes.get(fresh[0]))

WarmPoolReconciler.fill = overshoot
main.main()
"""
SCENES = """
@api:agent-sandbox
Feature: Growing
  Background:
    Given a pool with 0 ready members

  @id:one
  Scenario: One member
    Given the pool gains sandbox "only", ready on node a
    When claim "a" is created
    Then claim "a" gets sandbox "only"

  @id:group
  Scenario: A group
    Given the pool gains 2 members called "both", ready on node a
    When 2 claims are created one after another
    Then those claims get members called "both"
"""


def test_the_members_that_a_pool_gains_are_those_that_stay(shell):
    shell.write("overshoots.py", OVERSHOOTS)
    shell.write("features/growing.feature", SCENES)
    code, output = shell.run("run", "features", "--controller", f"{sys.executable} overshoots.py")
    assert code == 0, output
    assert [each["outcome"] for each in shell.report()["scenarios"]] == ["passed", "passed"], output


# It replaces a stuck member only when the pool next grows, as any controller may on a slow cluster.
REPLACES_LATE = """
from sandbox_conformance.bundled.reference_controller import main
from sandbox_conformance.bundled.reference_controller.agent_sandbox.pools import WarmPoolReconciler

fill, filled = WarmPoolReconciler.fill, set()

async def fill_once(self, pool):
    if pool.replicas not in filled:
        await fill(self, pool)
        filled.add(pool.replicas)

WarmPoolReconciler.fill = fill_once
main.main()
"""
SLOW_SCENES = """
@api:agent-sandbox
Feature: Slow scenes
  Background:
    Given a pool with 0 ready members
    And the pool gains 1 member called "old", unready on node a
    And the pool gains sandbox "younger", unready on node a
    Then sandbox "younger" goes away after a grace period of {grace} seconds

  @id:growth
  Scenario: The pool grows
    Given the pool gains sandbox "new", ready on node a
    Then sandbox "new" is a member of the pool

  @id:choice
  Scenario: A claim chooses
    When 1 claims are created one after another
    Then those claims get members called "old"

  @id:temptation
  Scenario: A claim has no member left to pass over
    When claim "a" is created
    And claim "a" has chosen within the members' grace period
    Then claim "a" starts cold
"""
TIMELY_CHOICE = """
@api:agent-sandbox
Feature: A timely choice
  @id:timely
  Scenario: A claim chooses while every member is there
    Given a pool with 0 ready members
    And the pool gains 1 member called "wanted", unready on node a
    And the pool gains 1 member called "other", ready on node a
    And the pool gains sandbox "younger", unready on node a
    When 1 claims are created one after another
    Then sandbox "younger" goes away after a grace period of {grace} seconds
    And those claims get members called "wanted"
"""


@pytest.mark.parametrize(("grace", "outcome"), [(20, "inconclusive"), (13, "failed")])
def test_a_scene_that_outlasts_the_grace_period_decides_nothing(shell, grace, outcome):
    shell.write("late.py", REPLACES_LATE)
    shell.write("features/slow.feature", SLOW_SCENES.format(grace=grace))
    shell.write("features/timely.feature", TIMELY_CHOICE.format(grace=grace))
    controller = f"{sys.executable} late.py --member-grace={grace}"
    _, output = shell.run("run", "features", "--controller", controller)
    growth, choice, temptation, timely = shell.report()["scenarios"]
    assert timely["outcome"] == "failed" and 'a member called "other"' in timely["message"], output
    assert (growth["outcome"], choice["outcome"]) == (outcome, outcome), output
    assert ("grace period" if grace == 20 else "it has 3 new") in growth["message"]
    assert ("grace period" if grace == 20 else "a sandbox of no group") in choice["message"]
    assert temptation["outcome"] == ("inconclusive" if grace == 20 else "passed"), output
