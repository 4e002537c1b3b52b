"""The Kubernetes wire protocol, with no knowledge of sandboxes or scenarios."""
