"""The value of --shard."""

import argparse
import hashlib
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Shard:
    index: int
    """From 1 to `count`."""
    count: int

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"

    def takes(self, key: str) -> bool:
        """Whether the key falls to this shard. For many small things that are not all known in advance."""
        return int.from_bytes(hashlib.sha256(key.encode()).digest()) % self.count == self.index - 1


def parse_shard(text: str) -> Shard:
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not K/N with K from 1 to N, such as 2/4")
    return Shard(int(found[1]), int(found[2]))
