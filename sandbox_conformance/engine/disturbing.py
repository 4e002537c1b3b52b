"""What a step can do to the controller: to its writes, its watches and its process."""

from collections.abc import Callable

from ..gateway import Fault, admission, faults, lines
from ..kube.resources import Resource, Target
from ..kube.transport import ApiError
from .parameters import WritesRef
from .rig import Rig
from .stops import Misstep


class Disturbances:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._gateway = rig.gateway
        self.description = ""
        """The text of the step that is being played, which describes any fault that it injects."""

    def refuse(self, writes: WritesRef, code: int) -> None:
        self._inject(writes, faults.refuse(code))

    def deny(self, writes: WritesRef, refusal: Callable[[Target], ApiError]) -> None:
        self._inject(writes, admission.deny(refusal))

    def lose_reply(self, writes: WritesRef) -> None:
        self._inject(writes, faults.lose_reply)

    def hold_back(self, writes: WritesRef) -> None:
        self._inject(writes, faults.hold_back)

    def kill_at(self, writes: WritesRef, after: bool, for_good: bool = False) -> None:
        """Kills the controller before or after a matching write.

        With `for_good`, it stays down until a step starts it.
        """
        self._rig.stays_down |= for_good
        self._inject(writes, faults.crash(self._rig.controller.kill, after=after))

    def switch_after(self, writes: WritesRef, to_old: bool) -> None:
        self._check_switch(to_old)
        deployment = self._rig.controller

        def replace() -> None:
            deployment.switch()
            deployment.kill()

        self._inject(writes, faults.crash(replace, after=True))

    def switch(self, to_old: bool) -> None:
        self._check_switch(to_old)
        self._rig.check_controller()
        self._rig.stop_controller(grace=self._rig.setup.limits.patience)
        self._rig.controller.switch()
        self.start_controller()

    def strand(self, writes: WritesRef, cut: Callable[[str], lines.Line]) -> None:
        self._inject(writes, lines.strand(cut))

    def hold_watch(self, resource: Resource, beginning: WritesRef | None = None) -> None:
        fault = self._watch_fault()
        if beginning:
            self._inject(beginning, faults.after(lambda: self._gateway.watches.hold(resource, fault)))
        else:
            self._rig.loop.call(lambda: self._gateway.watches.hold(resource, fault))

    def cut_watch(self, resource: Resource, expire: bool) -> None:
        fault = self._watch_fault()
        self._rig.loop.call(lambda: self._gateway.watches.cut(resource, fault, expire=expire))

    def release_writes(self) -> None:
        """Lifts the faults that have hit a write. Faults on watches go on."""
        for fault in self._gateway.faults:
            if fault.calls:
                self._rig.loop.call(fault.lifted.set)

    def answer_at_once(self) -> None:
        """Turns --request-delay off until the faults are lifted."""
        self._gateway.waive_delay()

    def lift(self) -> None:
        self._rig.loop.call(self._gateway.lift_faults)

    def stop_controller(self) -> None:
        self._rig.check_controller()
        self._rig.stop_controller()

    def start_controller(self) -> None:
        self._rig.check_controller()
        self._rig.stays_down = False
        self._rig.start_controller()

    def _check_switch(self, to_old: bool) -> None:
        deployment, feature = self._rig.controller, "downgrade" if to_old else "upgrade"
        if not (deployment.is_downgrade if to_old else deployment.is_upgrade):
            raise Misstep(f"there is no build to {feature} to; tag the scenario @feature:{feature}")
        if not deployment.awaits_switch:
            raise Misstep(f"the controller has been {feature}d already")

    def _inject(self, writes: WritesRef, action: faults.Action) -> None:
        fault = Fault(self.description, skip=writes.skip, times=writes.times)
        self._rig.loop.call(lambda: self._gateway.inject(fault, writes.make(), action))

    def _watch_fault(self) -> Fault:
        self._gateway.faults.append(fault := Fault(self.description))
        return fault
