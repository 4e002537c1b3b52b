"""OpenSandbox: Pool and BatchSandbox."""

from .adapter import OpenSandbox

OPENSANDBOX = OpenSandbox()
