Standby.__init__:
  The watch sets it before it is read:
    - self._starved_when_watched = None
    - self._starved_when_watched = 1.0
Standby.takeover:
  Two moments are never the same:
    - 'if not later or later[0].began >= past.watched_until:'
Standby.leader_was_starved:
  Two moments are never the same:
    - return second.began > first.runs_out and self._starved_when_watched > first.duration / 2
    - return second.began >= first.runs_out and self._starved_when_watched >= first.duration / 2
Standby.stray_write:
  Two moments are never the same:
    - is_work = call.is_write and not call.is_chatter and call.at < past.ended
    - 'if call.at > deployment.unsure_until(deployment.replica(call.sender), call.at):'
Standby._early_takeover:
  Two moments are never the same:
    - 'if not is_resumed and (early := last.runs_out - term.began) >= _CLOCK_SLACK:'
