"""Draws the sample of mutants."""

from collections.abc import Collection, Iterable

from .sources import fingerprint


def draw(names: Iterable[str], seed: int, count: int, left_out: Collection[str] = ()) -> list[str]:
    """Draws `count` names uniformly. With the same seed, a larger sample holds a smaller one."""
    return sorted(set(names).difference(left_out), key=lambda name: fingerprint(seed, name))[:count]
