"""How the controller is run for the scenarios that need a second build, or a second replica."""

from collections.abc import Sequence
from dataclasses import replace

from ..apis.adapter import DOWNGRADE, FAILOVER, LEASE_RELEASE, UPGRADE
from ..engine.controller import Command
from ..engine.in_pod import why_no_namespace_file, with_namespace_file
from ..engine.scenario import Scenario
from ..errors import UsageError
from .config import LeaderElection
from .implementation import Implementation
from .reference import reference_command, reference_of

WAYS = {UPGRADE: UPGRADE, DOWNGRADE: DOWNGRADE, FAILOVER: FAILOVER, LEASE_RELEASE: FAILOVER}
"""How the controller is run, for each feature that has a way of its own."""
MACHINE_LACKS = "namespaceFrom needs Linux with user namespaces"
"""Begins the one reason for a skip that may not hold on another machine."""


def way_of(scenario: Scenario) -> str | None:
    ways = sorted({WAYS[name] for name in scenario.features if name in WAYS})
    if len(ways) > 1:
        raise UsageError(
            f"{scenario.path}:{scenario.line}: a scenario cannot be of both {ways[0]} and {ways[1]}"
        )
    return ways[0] if ways else None


def why_not(implementation: Implementation, api: str, way: str | None) -> str:
    """Says why the controller cannot be run in this way, or returns "" if it can."""
    if way and implementation.is_attached:
        return f"an attached controller cannot be judged on {way}"
    if way == FAILOVER:
        if not (election := _election(implementation, api)):
            return "nothing says how to turn leader election on; set leaderElection in the config"
        if election.needs_namespace_file and (why := why_no_namespace_file()):
            return f"{MACHINE_LACKS} ({why}); allow them, or run as root"
    elif way and not (implementation.old_build or implementation.is_reference):
        return "no old build is named; give --upgrade-from, or set upgradeFrom in the config"
    return ""


def command_for(
    implementation: Implementation, api: str, way: str | None, mutant: str | None, flags: Sequence[str]
) -> Command | None:
    """The command that runs the controller in this way, or None if it is attached.

    `flags` are for the reference controller. Of two builds of that, the mutant is the one that takes over.
    """
    if implementation.is_attached:
        return None
    command = implementation.command or reference_command([api], mutant, flags)
    if way == FAILOVER and (election := _election(implementation, api)):
        argv = [*command.argv, *election.args]
        argv = with_namespace_file(argv) if election.needs_namespace_file else argv
        return replace(command, argv=argv, env={**command.env, **election.env}, replicas=2)
    if way in (UPGRADE, DOWNGRADE):
        old = implementation.old_build
        if not old:
            plain = reference_command([api], None, flags)
            old, command = (plain, command) if way == UPGRADE else (command, plain)
        old = replace(old, is_old=True)
        return replace(old, successor=command) if way == UPGRADE else replace(command, successor=old)
    return command


def _election(implementation: Implementation, api: str) -> LeaderElection | None:
    if not implementation.is_reference:
        return implementation.election
    flags = reference_of(api).election_flags
    return None if flags is None else LeaderElection(flags)
