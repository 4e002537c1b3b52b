"""OpenKruise Agents v1alpha1: Sandbox, SandboxSet, SandboxClaim and SandboxTemplate."""

from .adapter import KruiseAgents

KRUISE_AGENTS = KruiseAgents()
