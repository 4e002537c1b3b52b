"""Three kinds of cluster behind one interface: `embedded`, `kwok` and `existing`.

`provision` runs once for a run. `open_site` runs once for a scenario, in any process, and gives it
namespaces, nodes and control over its pods.
"""

from .binaries import find_binary
from .connection import KINDS, ClusterInfo, connect
from .crds import load_crds
from .provisioning import provision

__all__ = ["KINDS", "ClusterInfo", "connect", "find_binary", "load_crds", "provision"]
