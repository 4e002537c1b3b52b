Term.stands_at:
  Two moments are never the same:
    - return all(end is None or moment <= end for end in (self.released, self.orphaned))
Election.__init__:
  It is as false as the empty text:
    - self.shared_identity = None
    - self._lease = None
Election.leader_at:
  Two moments are never the same:
    - term = next((each for each in reversed(self.terms) if each.began < moment), None)
