Silence.until:
  As a moment, 1 is as long past as 0:
  - 'last = next((call.at for call in self._writes()), 1)  # this is asked at every change'
  - return last + self._limits.never if last <= self._due else 1
  Two readings of a clock are never exactly equal:
  - return last + self._limits.never if last < self._due else 0
Silence.observe:
  Two readings of a clock are never exactly equal:
  - late = [call for call in self._writes() if self._due <= call.at <= past.watched_until]
