"""The APIs that the suite knows."""

from .adapter import CORE, Adapter, Feature
from .agent_sandbox import AGENT_SANDBOX
from .opensandbox import OPENSANDBOX

ADAPTERS: dict[str, Adapter] = {adapter.name: adapter for adapter in [OPENSANDBOX, AGENT_SANDBOX]}

__all__ = ["ADAPTERS", "CORE", "Adapter", "Feature"]
