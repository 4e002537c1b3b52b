"""A fake kube-apiserver in one event loop. docs/fake-api-server.md says what it does and leaves out."""

from .kinds.rules import unjudged_rules
from .refusals import UNSUPPORTED_HEADER
from .server import ApiServer

__all__ = ["UNSUPPORTED_HEADER", "ApiServer", "unjudged_rules"]
