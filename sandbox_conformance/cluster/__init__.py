"""Three kinds of cluster behind one interface: `embedded`, `kwok` and `existing`.

`provision` runs once for a run. `open_site` runs once for a scenario, in any process, and gives it
namespaces, nodes and control over its pods.
"""

from .binaries import find_binary
from .connection import KINDS, ClusterInfo, connect
from .crds import load_crds, resource_of
from .cues import MARKER_LABEL, SCHEDULER_NAME, Start
from .installation import install
from .pods import PodControl
from .provisioning import ClusterChoice, provision
from .serving import serve
from .site import Site, open_site

__all__ = [
    "KINDS",
    "MARKER_LABEL",
    "SCHEDULER_NAME",
    "ClusterChoice",
    "ClusterInfo",
    "PodControl",
    "Site",
    "Start",
    "connect",
    "find_binary",
    "install",
    "load_crds",
    "open_site",
    "provision",
    "resource_of",
    "serve",
]
