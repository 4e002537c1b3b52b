"""What a step can do to the leading replica: kill it, shut it down, cut it off, and bring it back."""

import time
from collections.abc import Callable

from ..gateway.lines import Line
from .deployment import Replica
from .pacing import Pacing
from .rig import Rig
from .standby import Standby
from .stops import CutShort, Misstep


class Failover:
    def __init__(self, rig: Rig, pacing: Pacing) -> None:
        if not rig.controller.elects:
            raise Misstep("there is no leader and no standby; tag the scenario @feature:failover")
        self._rig = rig
        self._pacing = pacing
        self._deployment = rig.controller
        self.standby = Standby(rig.controller, rig.gateway.calls, pacing.starved)

    def kill(self) -> None:
        self._send_away(self._leader()).process.stop()

    def shut_down(self) -> None:
        self._send_away(self._leader()).process.stop(self._rig.setup.limits.patience)

    def cut_off(self, freeze: bool) -> None:
        name = self._leader().name
        self._rig.loop.call(lambda: self.cutter(freeze)(name))

    def cutter(self, freeze: bool) -> Callable[[str], Line]:
        """Returns a function that cuts a replica off, by name. Call that on the gateway's event loop."""

        def cut(name: str) -> Line:
            replica = self._send_away(self._deployment.replica(name))
            replica.line.cut()
            if freeze:
                replica.process.freeze()
            return replica.line

        return cut

    def bring_back(self) -> None:
        if not (away := [each for each in self._deployment.replicas if each.is_away]):
            raise CutShort("no leader was away, so none could come back")
        for replica in away:
            replica.returns.append(time.monotonic())
            self._rig.loop.call(replica.line.mend)
            # What was on its way arrives before its sender can think better of it.
            self._rig.loop.run(self._rig.gateway.drain())
            replica.process.thaw()
            replica.is_away = False
            if replica.process.pid is None:
                self._rig.start_replica(replica)

    def await_stepping_down(self) -> None:
        replicas, unsure_until = self._deployment.replicas, self._deployment.unsure_until
        self._pacing.watch(lambda: max(unsure_until(each, time.monotonic()) for each in replicas))

    def _leader(self) -> Replica:
        self._rig.check_controller()
        if not self._deployment.is_led:
            raise Misstep('no replica leads at this step; put "Then the standby takes over" before it')
        return self._deployment.acting

    def _send_away(self, replica: Replica) -> Replica:
        replica.is_away = True
        return replica
