"""A conformance suite for Kubernetes controllers that hand out warm sandbox pods.

`sandbox_conformance.authoring` and the `__all__` of `sandbox_conformance.plugin` are the public Python
interface. All else may change.
"""

__version__ = "0.1.0"
