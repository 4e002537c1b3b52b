users:
  No version is below 1:
    - born = min((each.version for each in pod_life(state, pod)), default=1)
  A sandbox and a pod never share a version:
    - if not any(objects.version(sandbox) < each.version <= born for each in state.life(sandbox))
strategies:
  A pool and a sandbox never share a version:
    - oldest = _first_observed([each for each in life if each.version <= grant.version])
_ends:
  It adds only the pod whose deletion is judged, which counts as taken anyway:
    - "return {name: end for name, end in ends.items() if end and end.version <= until.version}"
