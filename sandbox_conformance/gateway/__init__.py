"""The proxy between the controller and the cluster: it logs requests, injects faults and confines them."""

from .calls import Call
from .faults import Fault, Writes
from .gateway import Gateway

__all__ = ["Call", "Fault", "Gateway", "Writes"]
