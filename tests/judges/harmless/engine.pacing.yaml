Pacing.wait_for:
  It changes only how often the suite looks:
  - 'if cost >= _TICK / 10 and self._rig.setup.load:'
  - 'if cost > _TICK / 11 and self._rig.setup.load:'
Pacing.watch:
  Two readings of a clock are never exactly equal:
  - 'while (left := until() - time.monotonic()) >= 0:'
Pacing.end_of_work:
  Two readings of a clock are never exactly equal:
  - 'if worked - began >= self._limits.deadline:'
  It changes only the words of a message:
  - raise CutShort("XXthe controller never fell idle, so it may have had more to sendXX")
Pacing.rest:
  Two readings of a clock are never exactly equal:
  - 'if time.monotonic() - began >= self._limits.restless and self._rig.gateway.fault_hit_since(began):'
Pacing.keep_waiting:
  Two readings of a clock are never exactly equal:
  - now - began >= max(self._limits.deadline, patience or 0) + self._rig.controller.lease_duration
  The deadline is longer than a second:
  - now - began > max(self._limits.deadline, patience or 1) + self._rig.controller.lease_duration
  It changes only the words of a message:
  - raise CutShort(None)
  - raise CutShort("XXthe machine is too busy to judge this; lower --jobs, or raise timingScaleXX")
  It changes only how often the suite looks:
  - time.sleep(max(0.0, now - _TICK / 5 - time.monotonic()))
  - time.sleep(max(0.0, now + _TICK / 6 - time.monotonic()))
Pacing._at_rest:
  Two readings of a clock are never exactly equal:
  - 'if now - changed <= self._limits.quiet or rig.site.pods.busy:'
  - 'if now - changed >= (self._limits.patience if rig.controller_runnable() else self._limits.restless):'
  - 'if now - stirred <= self._limits.quiet or rig.controller_busy():'
Pacing._has_given_up:
  Two readings of a clock are never exactly equal:
  - 'if lull < min(self._limits.quiet, patience):  # starvation is slow to read, and most lulls are short'
  - 'if lull < patience or lull - patience <= rig.starved() - self._starved_by[stirred]:'
  - 'if lull <= patience or lull - patience < rig.starved() - self._starved_by[stirred]:'
