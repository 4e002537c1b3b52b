"""Kubernetes resource quantities, such as 500m and 1Gi."""

import re
from fractions import Fraction

_FACTORS = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate(["n", "u", "m", "", *"kMGTPE"], -3)},
    **{f"{letter}i": Fraction(1024) ** power for power, letter in enumerate("KMGTPE", 1)},
}
_QUANTITY = re.compile(rf"([+-]?[\d.]+(?:[eE][+-]?\d{{1,3}})?)({'|'.join(_FACTORS)})")


def parse_quantity(value: object) -> Fraction:
    """The exact amount of a quantity. Raises ValueError if it is malformed."""
    if not (match := _QUANTITY.fullmatch(str(value))):
        raise ValueError(f"{value!r} is no quantity")
    return Fraction(match[1]) * _FACTORS[match[2]]
