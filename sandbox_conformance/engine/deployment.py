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
        """A step has taken it out of service, until it is told to come back."""
        self.returns: list[float] = []
        self.starts: list[float] = []

    def returned_before(self, moment: float) -> float | None:
        """When the process of that moment last came back, and so may not have known who leads."""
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
        """Those of the scenario's own objects."""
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
        """The leader, or the last that was; without an election, the only one."""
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
        """What no report may hold."""
        return frozenset(self.secrets_seen).union(*(each.process.secrets for each in self.replicas))

    @property
    def is_led(self) -> bool:
        """Whether the Lease is that of a process which is in service."""
        term = self.election.terms[-1]
        return self.acting.is_up and term.released is None and term.orphaned is None

    @property
    def able_from(self) -> float:
        """From when a leader can be asked to work. While none is in service, that is yet to come."""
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
        """The next start is that of the other build."""
        self._command = self._command.successor or self._command

    def start(self, replica: Replica) -> None:
        """Its last process has been stopped."""
        if not self.elects:
            replica.line.sender = self._build
        replica.is_away = False
        replica.starts.append(time.monotonic())
        self.election.note_start(replica.name, replica.starts[-1])
        replica.process.start(self._command)

    def unsure_until(self, replica: Replica, moment: float) -> float:
        """A leader that has come back may take this long to find that it is one no more."""
        returned = replica.returned_before(moment)
        return -math.inf if returned is None else returned + self.lease_duration

    def may_exit(self, replica: Replica) -> bool:
        """One that has lost the Lease, or may have, does well to exit."""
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
        """The leader's comes last, since a failure shows the end."""
        if not self.elects:
            return self.acting.process.log()
        in_order = sorted(self.replicas, key=lambda each: each is self.acting)
        return "\n".join(f"== {each.name}\n{each.process.log()}" for each in in_order)

    @property
    def _build(self) -> str:
        return "" if self._first.successor is None else OLD_BUILD if self._command.is_old else NEW_BUILD
