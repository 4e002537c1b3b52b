"""--hold-on-failure: keeps a failed scenario's cluster up for kubectl."""

import signal
import sys

from ..engine.results import Result
from ..engine.rig import Rig
from ..gateway import Gateway
from ..kube.listener import listen


def hold(rig: Rig, result: Result) -> bool:
    """Serves the cluster to kubectl until the user is done. Returns whether the run should go on."""
    rig.loop.run(rig.recorder.remove_markers())
    # A gateway of its own: the controller's has faults and roles.
    endpoint = rig.enter(listen(Gateway(rig.site.transport, rig.site.namespaces)))
    kubeconfig = rig.kubeconfig.with_name("held-kubeconfig")
    endpoint.write_kubeconfig(kubeconfig, rig.site.namespaces[0])
    interactive = sys.stdin.isatty()
    try:
        print(
            f"\n{result['id']} failed: {result['message']}\n"
            "The controller is stopped, and the cluster is held as it was left:\n"
            f"  kubectl --kubeconfig={kubeconfig} get pods\n"
            f"{'Enter goes on; ' if interactive else ''}Ctrl-C ends the run.",
            flush=True,
        )
        input() if interactive else signal.pause()
    except (KeyboardInterrupt, EOFError):
        return False
    return True
