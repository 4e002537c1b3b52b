"""The APIs that the suite knows."""

from .adapter import CORE, Adapter, Feature
from .opensandbox import OPENSANDBOX

ADAPTERS: dict[str, Adapter] = {adapter.name: adapter for adapter in [OPENSANDBOX]}

__all__ = ["ADAPTERS", "CORE", "Adapter", "Feature"]
