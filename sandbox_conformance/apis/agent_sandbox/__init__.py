"""agent-sandbox v1beta1: Sandbox, SandboxTemplate, SandboxWarmPool and SandboxClaim."""

from .adapter import AgentSandbox

AGENT_SANDBOX = AgentSandbox()
