State.find_ever:
  None, False and an empty text are alike where it is read:
  - return self._lookup(resource, indexer, value, forgets=None)
State._lookup:
  It only builds anew an index that it could have kept:
  - index = None
  - index = self._indexes[resource].get(None)
controller_uid:
  No owner has this for its UID:
  - return [objects.owner(obj).get("uid", None)]
  - return [objects.owner(obj).get("uid", )]
  - return [objects.owner(obj).get("uid", "XXXX")]
