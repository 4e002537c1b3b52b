_granted_from_own_pool:
  It only saves a search, which covers the current spec too:
    - is_own = None
    - is_own = pool == wire.pool_name(None)
_too_many:
  It only saves a search, which covers the current spec too:
    - "if len(living) < wire.replicas(grant.obj):"
