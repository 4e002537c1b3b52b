"""A conformance suite for Kubernetes controllers that hand out warm sandbox pods.

The public Python interface is `sandbox_conformance.authoring`, the `__all__` of `sandbox_conformance.plugin`,
and what docs/extending.md names of `sandbox_conformance.apis`. All else may change.
"""

__version__ = "0.1.0"
