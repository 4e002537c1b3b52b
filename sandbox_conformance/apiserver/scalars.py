"""Quantities, times and bytes: the values that have more than one spelling in JSON."""

import base64
import functools
import math
import re
from datetime import UTC, datetime
from fractions import Fraction

_BINARY = {"Ei": 2**60, "Pi": 2**50, "Ti": 2**40, "Gi": 2**30, "Mi": 2**20, "Ki": 2**10}
_DECIMAL = {"E": 18, "P": 15, "T": 12, "G": 9, "M": 6, "k": 3, "": 0, "m": -3, "u": -6, "n": -9}
_QUANTITY = re.compile(r"([+-]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40}))([KMGTPE]i|[numkMGTPE]?|[eE][+-]?\d{1,2})")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")


@functools.lru_cache(maxsize=1024)
def parse_quantity(text: str) -> tuple[Fraction, str]:
    """Parses a Kubernetes quantity into its amount and its suffix. Raises ValueError."""
    match = _QUANTITY.fullmatch(text.strip())
    if not match:
        raise ValueError(f"{text!r} is not a quantity")
    number, suffix = Fraction(match[1]), match[2]
    if suffix in _BINARY:
        return number * _BINARY[suffix], suffix
    return number * Fraction(10) ** (_DECIMAL[suffix] if suffix in _DECIMAL else int(suffix[1:])), suffix


@functools.lru_cache(maxsize=1024)
def canonical_quantity(text: str) -> str:
    """The spelling with no fraction and the largest suffix of the same family: 0.5 becomes 500m."""
    amount, suffix = parse_quantity(text)
    if amount == 0:
        return "0"
    if suffix in _BINARY and amount.denominator == 1 and abs(amount) >= 1024:
        return next((f"{amount // n}{unit}" for unit, n in _BINARY.items() if amount % n == 0), str(amount))
    digits, exponent = math.ceil(abs(amount) * 10**9), -9
    while digits % 1000 == 0 and exponent < 18:
        digits, exponent = digits // 1000, exponent + 3
    if suffix in _BINARY or suffix in _DECIMAL:
        unit = next(unit for unit, power in _DECIMAL.items() if power == exponent)
    else:
        unit = f"e{exponent}" if exponent else ""
    return f"{'-' if amount < 0 else ''}{digits}{unit}"


def parse_time(text: str) -> datetime:
    """Parses an RFC 3339 time into UTC. Raises ValueError for any other text."""
    try:
        if _TIME.fullmatch(text):
            return datetime.fromisoformat(text).astimezone(UTC)
    except OverflowError:
        pass
    raise ValueError(f"{text!r} is not an RFC 3339 time")


def format_time(moment: datetime, precision: str) -> str | None:
    """A time in RFC 3339, or None for Go's zero time."""
    if moment == datetime.min.replace(tzinfo=UTC):
        return None
    return moment.isoformat(timespec=precision).replace("+00:00", "Z")


@functools.lru_cache(maxsize=1024)
def canonical_time(text: str, precision: str) -> str | None:
    return format_time(parse_time(text), precision)


def canonical_bytes(text: str) -> str:
    return base64.b64encode(base64.b64decode(text.replace("\n", ""), validate=True)).decode()
