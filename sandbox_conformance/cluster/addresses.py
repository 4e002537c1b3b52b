"""Pod addresses: a block of 127.0.0.0/8 for each site, which no other site on this machine has.

Controllers dial pods on a fixed port, so whatever plays a pod must be able to listen on the pod's address.
The lease on a block is a socket bound to its first address. The kernel frees it however the process ends.
"""

import contextlib
import errno
import math
import secrets
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network

from ..errors import SuiteError

_LEASE_PORT = 19743
_BLOCK_PREFIX = 19
_BLOCK_SIZE = 2 ** (32 - _BLOCK_PREFIX)
# Clear of 127.0.x.x, where local services live, and of the broadcast address.
_BLOCK_STARTS = range(int(IPv4Address("127.1.0.0")), int(IPv4Address("127.255.0.0")), _BLOCK_SIZE)


@dataclass(frozen=True)
class Block:
    network: IPv4Network
    bindable: bool

    def node_networks(self) -> dict[str, IPv4Network]:
        """Each node's share of the block: half for "a", which takes pods by default, else a quarter."""
        first_half, second_half = self.network.subnets()
        return dict(zip("abc", (first_half, *second_half.subnets()), strict=True))


@contextlib.contextmanager
def lease_block() -> Iterator[Block]:
    first = secrets.randbelow(len(_BLOCK_STARTS))
    with socket.socket(type=socket.SOCK_DGRAM) as lease:
        for step in range(len(_BLOCK_STARTS)):
            network = IPv4Network((_BLOCK_STARTS[(first + step) % len(_BLOCK_STARTS)], _BLOCK_PREFIX))
            bindable = True
            try:
                lease.bind((str(network.network_address), _LEASE_PORT))
            except OSError as error:
                if error.errno == errno.EADDRINUSE:
                    continue
                bindable = False  # macOS has only 127.0.0.1.
            yield Block(network, bindable)
            return
    raise SuiteError(f"no block of pod addresses is free; does a program hold UDP port {_LEASE_PORT}?")


@contextlib.contextmanager
def lease_networks(count: int, pods: int) -> Iterator[tuple[list[IPv4Network], bool]]:
    """Networks for `count` nodes that share so many pods, and whether their addresses can be bound."""
    # Twice the room, for a controller that makes too many pods and for those that are on their way out.
    prefix = max(_BLOCK_PREFIX, 32 - (2 * math.ceil(pods / count) + 2).bit_length())
    with contextlib.ExitStack() as stack:
        needed = math.ceil(count / 2 ** (prefix - _BLOCK_PREFIX))
        blocks = [stack.enter_context(lease_block()) for _ in range(needed)]
        networks = [each for block in blocks for each in block.network.subnets(new_prefix=prefix)]
        yield networks[:count], all(block.bindable for block in blocks)


class AddressPool:
    """Hands out a node's addresses in turn, so that a freed one comes back as late as possible."""

    def __init__(self, network: IPv4Network) -> None:
        self._network = network
        self._last = 0
        self._taken: set[str] = set()

    def take(self) -> str:
        hosts = self._network.num_addresses - 2
        for _ in range(hosts):
            self._last = self._last % hosts + 1
            if (address := str(self._network[self._last])) not in self._taken:
                self._taken.add(address)
                return address
        raise SuiteError(f"a simulated node has room for {hosts} pods, and all its addresses are in use")

    def release(self, address: str) -> None:
        self._taken.discard(address)
