# openkruise/agents at 0b72c83a. Copy this file to the root of its checkout, with the controller in bin/.
configVersion: 1
implementation:
  name: OpenKruise Agents
  version: 0b72c83a
  url: https://github.com/openkruise/agents
api: kruise-agents
command:
  - bin/agent-sandbox-controller
  - --kubeconfig={kubeconfig}
  # By default the probes listen on all interfaces.
  - --health-probe-bind-address=0
  - --metrics-bind-address=0
  # By default a recycled sandbox rests for 10 s, which is as long as a scenario waits for a change.
  - --recycle-grace-period=1s
# Otherwise it listens on all interfaces, and edits the cluster's webhook configurations.
env: {ENABLE_WEBHOOKS: "false"}
# For failover, whose races it loses in more ways than knownFailures can list.
# leaderElection: {args: [--leader-elect, "--leader-elect-namespace={namespace}"]}
crds: config/crd/bases

# docs/results-kruise-agents.md gives the cause of each.
knownFailures:
  - scenario: ka-claim-template-ref
    step: claim "a" becomes ready
    reason: Members are indexed by their template's name, and looked up by their set's.
  - scenario: ka-cold-namesake
    invariant: count-is-earned
    reason: A claim's status is patched by name, so a deleted claim's count lands on its namesake.
  - scenario: ka-edit-while-pending
    step: pod "a" has the fields
    reason: The new revision is recorded in every phase, but an upgrade starts only in Running.
  - scenario: ka-expiry-failed
    step: sandbox "a" goes away on time
    reason: A sandbox that has ended is passed over before its timers are checked.
  - scenario: ka-ttl-pool-deleted
    step: claim "a" goes away
    reason: A missing set ends the pass before the time to live is checked.
  - scenario: ka-recycle-surplus
    step: 'the pool has 1 spare sandbox (#2)'
    reason: A sandbox that returns does not wake its set.
  - scenario: ka-recycle-interrupted
    invariant: one-claim-per-sandbox
    reason: A sandbox can be claimed before its recycling is recorded, and is then reset again.
  - scenario: ka-claim-lost-reply
    invariant: claim-within-replicas
    reason: A claiming write whose reply is lost is taken as refused.
  - scenario: ka-cold-restart-unready
    invariant: claim-within-replicas
    reason: A claimed sandbox that runs but is not Ready counts as dead.
  - scenario: ka-shrink-stale
    invariant: claim-within-replicas
    intermittent: true
    reason: A pass can read a stale claim just before the watch clears the guard against that.
  - scenario: ka-stale-grants
    invariant: claim-within-replicas
    intermittent: true
    reason: The same.
