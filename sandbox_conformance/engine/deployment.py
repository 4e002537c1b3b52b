"""The processes of the controller in one scenario: its replicas, and the build that they run."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from ..gateway import Gateway
from ..gateway.election import Election
from ..gateway.lines import Line
from ..kube.listener import Endpoint
from .controller import Command, Controller

OLD_BUILD, NEW_BUILD = "the old build", "the new build"


class Replica:
    def __init__(self, name: str, line: Line, process: Controller) -> None:
        self.name = name
        self.line = line
        self.process = process
        self.is_away = False
        """Whether a step has taken the replica out of service, and none has brought it back yet."""
        self.returns: list[float] = []
        self.starts: list[float] = []

    def returned_before(self, moment: float) -> float | None:
        """When the process that ran at `moment` last came back into service, or None if it was never away.

        After its return, it may not have known who leads.
        """
        started = max((each for each in self.starts if each <= moment), default=-math.inf)
        return max((each for each in self.returns if started < each <= moment), default=None)

    @property
    def is_up(self) -> bool:
        return self.process.pid is not None and not self.process.killed and not self.is_away


class Deployment:
    def __init__(
        self,
        command: Command,
        gateway: Gateway,
        listen: Callable[[Line], Endpoint],
        home: Path,
        namespace: str,
    ) -> None:
        self.election = Election()
        self.elects = command.replicas > 1
        self.secrets_seen: set[str] = set()
        """The values of the Secrets that the scenario has written."""
        self._first = self._command = command
        self.replicas: list[Replica] = []
        for number in range(1, command.replicas + 1):
            name = f"replica-{number}"
            (home / name).mkdir()
            line = Line(gateway, name, self.election) if self.elects else Line(gateway, self._build, None)
            process = Controller(command, listen(line), home / name, namespace, name)
            self.replicas.append(Replica(name, line, process))

    @property
    def acting(self) -> Replica:
        """The replica that leads or last led; without an election, the only replica."""
        terms = self.election.terms
        return self.replica(terms[-1].replica) if terms else self.replicas[0]

    def replica(self, name: str) -> Replica:
        return next(each for each in self.replicas if each.name == name)

    @property
    def pid(self) -> int | None:
        return self.acting.process.pid

    @property
    def kubeconfig(self) -> Path:
        return self.acting.process.kubeconfig

    @property
    def ancestors(self) -> list[int]:
        return [pid for each in self.replicas if (pid := each.process.ancestor)]

    @property
    def secrets(self) -> frozenset[str]:
        """Every secret of the scenario and of its replicas, to blank in reports."""
        return frozenset(self.secrets_seen).union(*(each.process.secrets for each in self.replicas))

    @property
    def is_led(self) -> bool:
        """Whether the Lease is held by a process that is in service."""
        term = self.election.terms[-1]
        return self.acting.is_up and term.released is None and term.orphaned is None

    @property
    def able_from(self) -> float:
        """The moment from which a leader can be expected to work: in the future, while none is in service."""
        if not self.election.terms:
            return 0
        term = self.election.terms[-1]
        if self.is_led:
            return term.began
        # A candidate counts the Lease's time from when it first saw it.
        waits = term.duration if term.released is None else 0
        return max([term.runs_out, *(start + waits for each in self.replicas for start in each.starts[-1:])])

    @property
    def lease_duration(self) -> float:
        return self.election.terms[-1].duration if self.election.terms else 0

    @property
    def awaits_switch(self) -> bool:
        return self._command.successor is not None

    @property
    def is_upgrade(self) -> bool:
        return self._first.is_old

    @property
    def is_downgrade(self) -> bool:
        return self._first.successor is not None and self._first.successor.is_old

    def switch(self) -> None:
        """Makes the next start use the other build."""
        self._command = self._command.successor or self._command

    def start(self, replica: Replica) -> None:
        """Starts a replica with the current build. Its last process must have been stopped."""
        if not self.elects:
            replica.line.sender = self._build
        replica.is_away = False
        replica.starts.append(time.monotonic())
        self.election.note_start(replica.name, replica.starts[-1])
        replica.process.start(self._command)

    def unsure_until(self, replica: Replica, moment: float) -> float:
        """The moment by which a leader that has come back must have noticed that it no longer leads."""
        returned = replica.returned_before(moment)
        return -math.inf if returned is None else returned + self.lease_duration

    def may_exit(self, replica: Replica) -> bool:
        """Whether the replica's exit is no crash, because it has lost the Lease or may have."""
        has_led = any(term.replica == replica.name and term.orphaned is None for term in self.election.terms)
        was_away = replica.returned_before(time.monotonic()) is not None
        return self.elects and (replica.is_away or was_away or (has_led and self.acting is not replica))

    def kill(self) -> None:
        self.acting.process.kill()

    def stop(self, grace: float = 0) -> None:
        for each in self.replicas:
            each.process.stop(grace)

    def dismiss(self) -> None:
        for each in self.replicas:
            each.process.dismiss()

    def log(self) -> str:
        """The output of all replicas. The leader's comes last, since a failure shows only the end."""
        if not self.elects:
            return self.acting.process.log()
        in_order = sorted(self.replicas, key=lambda each: each is self.acting)
        return "\n".join(f"== {each.name}\n{each.process.log()}" for each in in_order)

    @property
    def _build(self) -> str:
        return "" if self._first.successor is None else OLD_BUILD if self._command.is_old else NEW_BUILD
