# opensandbox-group/OpenSandbox at 3bb6fad3. Copy this file to kubernetes/ in its checkout, with the controller in bin/.
configVersion: 1
implementation:
  name: OpenSandbox
  version: 3bb6fad3
  url: https://github.com/opensandbox-group/OpenSandbox
api: opensandbox
command:
  - bin/controller
  - --kubeconfig={kubeconfig}
  # By default the probes listen on all interfaces.
  - --health-probe-bind-address=0
  - --metrics-bind-address=0
  # For pause. No registry is ever contacted.
  - --snapshot-registry=registry.invalid/snapshots
# Not the Helm chart's: its Pool lacks the three strategies.
crds: config/crd/bases
# For choice-profiles: where it looks for its ConfigMap.
env: {POD_NAMESPACE: "{namespace}"}
# For failover, whose races it loses in more ways than knownFailures can list.
# leaderElection: {args: [--leader-elect], namespaceFrom: service-account}
claims: [pause]

# docs/results-opensandbox.md gives the cause of each.
knownFailures:
  - scenario: delete-after-full-release
    step: sandbox "a" goes away
    reason: Only the write that records a release drops the finalizer. See PR 1657.
  - scenario: delete-after-pool
    step: sandbox "a" goes away
    reason: Nothing releases the pods of a pool that is gone. See PR 1657.
  - scenario: evict-held-pod-restart
    invariant: served-pod-kept
    reason: The first pass after a start handles evictions before the ledger is rebuilt.
  - scenario: release-of-foreign-pod
    invariant: served-pod-kept
    reason: alloc-release is not checked against alloc-status.
  - scenario: release-not-replayed
    invariant: one-holder
    reason: Finishing a release frees every pod in alloc-released again.
  - scenario: rollout-budget.full
    step: the cluster never has fewer than 3 ready pods
    reason: The update budget does not count a pod whose replacement is yet to be created.
  - scenario: rollout-budget.with-room
    step: the cluster never has fewer than 3 ready pods
    intermittent: true
    reason: The same, once a stale cache has made the pool delete the replacement.
  - scenario: grant-competing-sandboxes
    invariant: no-reuse-under-delete
    alsoBreaks: [one-holder]
    intermittent: true
    reason: A stale cache makes a later grant overwrite an earlier one.
  - scenario: admission-grants-go-on
    invariant: no-reuse-under-delete
    alsoBreaks: [one-holder]
    intermittent: true
    reason: The same, when a refused create has the pool try again at once.
  - scenario: lag-burst-pooled
    invariant: no-reuse-under-delete
    alsoBreaks: [one-holder]
    intermittent: true
    reason: The same, when the cache falls behind in a burst.
  - scenario: lost-reply-grant
    invariant: one-holder
    alsoBreaks: [no-reuse-under-delete]
    reason: A grant whose reply is lost is rolled back in memory.
