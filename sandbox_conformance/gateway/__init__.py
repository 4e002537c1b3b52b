"""Stands between the controller and the cluster: logs each request, injects faults, and confines."""

from .calls import Call
from .faults import Fault, Writes
from .gateway import Gateway

__all__ = ["Call", "Fault", "Gateway", "Writes"]
