"""A conformance suite for Kubernetes controllers that hand out warm sandbox pods."""
