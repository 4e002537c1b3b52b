"""A conformance suite for Kubernetes controllers that hand out warm sandbox pods.

`sandbox_conformance.authoring` is the public Python interface. All other modules may change.
"""

__version__ = "0.1.0"
