# kubernetes-sigs/agent-sandbox v0.5.6. Copy this file to the root of its checkout, with the controller in bin/.
configVersion: 1
implementation:
  name: agent-sandbox
  version: v0.5.6
  url: https://github.com/kubernetes-sigs/agent-sandbox
api: agent-sandbox
command:
  - bin/agent-sandbox-controller
  - --kubeconfig={kubeconfig}
  - --extensions
  - --leader-elect=false
  # By default these three listen on all interfaces. From v1.0 there is no webhook, and no flag for it.
  - --enable-webhook=false
  - --metrics-bind-address=0
  - --health-probe-bind-address=0
  # For stuck-members.
  - --sandbox-warm-pool-readiness-grace-period=20s
# For failover, whose races it loses in more ways than knownFailures can list.
# leaderElection: {args: [--leader-elect=true, "--leader-election-namespace={namespace}"]}
crds: k8s/crds
claims: [select-most-warm, stuck-members, claim-reasons, events, origin-labels, old-objects]

# docs/results-agent-sandbox.md gives the cause of each.
knownFailures:
  - scenario: as-claim-generation
    step: 'claim "a" has the fields (#2)'
    reason: The claim copies its sandbox's observedGeneration. Fixed after v0.5.6, by PR 1317.
  - scenario: as-claim-waits.template
    step: claim "a" becomes ready
    reason: A new template wakes no claim. Fixed after v0.5.6, by PR 1315.
  - scenario: as-claim-pool-deleted-labels
    step: claim "a" never reports
    reason: A claim with labels of its own needs its pool in order to stay Ready.
  - scenario: as-ttl-suspended
    invariant: claimed-sandbox-kept
    reason: The last phase of a suspended sandbox's pod starts the claim's time to live.
  - scenario: as-pod-empty-label
    step: the pod of sandbox "a" has the fields
    reason: A label with an empty value is taken to be on the pod already.
  - scenario: as-stale-claim
    invariant: one-sandbox-per-claim
    reason: A cold start does not check that the cached claim is current.
  - scenario: as-stale-lost-sandbox
    invariant: one-sandbox-per-claim
    reason: A stale claim that names a lost sandbox wipes the newer reservation, and adopts again.
  - scenario: as-stale-scale-down
    invariant: claimed-sandbox-kept
    reason: The pool deletes a surplus member without a precondition.
