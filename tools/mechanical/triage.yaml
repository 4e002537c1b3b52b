# The survivors' labels, which are model-labelled. See docs/measures.md.
no-change:
  agent_sandbox/binding:adopt:9169c611: Log text
  agent_sandbox/claims:expire:6c464f8c: Log text
  agent_sandbox/objects:node:5a60b62a: Only members that have a node are ranked
  agent_sandbox/sandboxes:expire:01db1ca1: Log text
  agent_sandbox/services:obtain:3778a4a8: The words of a message
  agent_sandbox/services:ports:91807110: None does for an empty name
  main:_manage:c770cd42: Log text
  main:_positive_seconds:292c636a: It only accepts one more value of an option
  main:add_options:1d4a6133: Text of --help
  opensandbox/direct:fill:f87657be: None does for False
  opensandbox/direct:patches:0cb0f47e: The words of a message
  opensandbox/executors:_request:6fa8af5d: Log text
  opensandbox/expiry:reconcile:8226542a: Log text
  opensandbox/pausing:enter:3cfd2b17: Log text
  opensandbox/restarts:send:9f378ba8: Log text
  opensandbox/sizing:buffer:8fe872f8: Its caller rounds the half down again
  opensandbox/snapshots:with_digests:eeb3e80a: The server drops the null
  opensandbox/status:report:0351b148: Log text
  opensandbox/status:write_status:4565cfa3: Log text
  opensandbox/task_record:format_tasks:d4bfe832: Spaces in the JSON of its own annotation
  opensandbox/task_specs:task:ad527834: The words of a message
  opensandbox/tasks::3c448311: The name of a logger
  opensandbox/tasks:advance:79ee75c7: Log text
  opensandbox/tasks:stop:eb8fcc45: A tick of the clock
  runtime/api:watch:6ebf8d8c: Log text
  runtime/cache::aa281181: The name of a type variable
  runtime/cache:watched:5cf7a51b: A default that its one caller overrides
  runtime/connection::4d31b53c: A reply is awaited for 31 s, not 30 s
  runtime/informer:run:7e260bc1: Log text
  runtime/informer:run:a2ad6d63: A failed first list is tried again after 0.1 s, not 0.05 s
  runtime/podmaker:create:3575a80e: Log text
  runtime/queue:_attempt:804bdac8: Log text
missed:
  runtime/objects:is_addressable:128fb0b2: A claim whose pool has an impossible name gets no status
  agent_sandbox/binding:patience:37fa1708: A claim starts cold at once, though a member is about to get its address
  agent_sandbox/claims:drop_own_policy:0964cf20: An old policy is deleted even if it has just changed hands
  agent_sandbox/extras:with_env:c05042dd: A claim's variable is added beside the template's of that name
  agent_sandbox/sandbox_status:scheduled:c51558f3: PodScheduled has a message that the pod's lacks
  agent_sandbox/sandbox_status:suspended:63a49eee: The reason NotSuspended is another
  agent_sandbox/sandbox_status:suspended:8536bc8a: Suspended is True beside a stranger's pod
  agent_sandbox/sandboxes:expire:17d4446c: An expired sandbox is deleted though its time has just been moved
  agent_sandbox/sandboxes:reconcile:0f2a8b14: Every pass ends in an error, so a change waits up to 2 s for the retry
  agent_sandbox/services:obtain:89925620: A Service that the server finds invalid gives the wrong reason
  agent_sandbox/wakeups:notice_started_member:1be9ac84: A member that gets its address wakes no waiting claim
  agent_sandbox/wakeups:pool_changed:6a77ea69: A pool's status wakes waiting claims, and its spec does not
  main:_connect:3a44579a: It ignores --kubeconfig. The suite also sets $KUBECONFIG.
  main:add_options:6ac1d696: An unknown --api is not refused as a usage error
  opensandbox/executors:as_reported:fbdfa4cc: A task that fails without a message is given one
  opensandbox/executors:hook_seconds:5589f227: A hook without a timeout gets no more time than any call
  opensandbox/executors:hook_seconds:f706e641: A hook with a timeout of 0 is given no time
  opensandbox/releases:settle:607fed78: The pods of a deleted sandbox with an unreadable record are reclaimed for no pool
  opensandbox/status:final_failure:f77d413b: A running pod with restartPolicy Never reads as failed
  opensandbox/task_record:unbound:90baa7cd: A finished task loses its result when its pod goes
  opensandbox/wakeups:wake_holders:27960bf6: A sandbox's new pool is not woken by a pod of its old one
  runtime/api:execute:0c70039b: No exec is sent. The embedded cluster answers with an error, which is no judgement.
  runtime/connection:_load_settings:dd9d7e6e: It cannot connect from inside a pod. The suite always gives a kubeconfig.
  runtime/informer:run:acea0a14: A watch that keeps failing is tried again without a growing delay
  runtime/manager::592a5cc9: The default grace period is broken. The suite always sets one.
  runtime/queue:_attempt:aefadc7f: An object is dropped for good once a terminating namespace has refused its write
  runtime/store:delete:b2c0d635: A delete carries no preconditions
