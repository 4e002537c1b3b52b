"""A pool's settings for recycling by restart. Whatever cannot be read has its default."""

import json
import re
from typing import Any, NamedTuple

_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_TERM = rf"(\d{{1,9}}(?:\.\d+)?)({'|'.join(_SECONDS)})"


class RestartConfig(NamedTuple):
    blacklist: tuple[str, ...] = ()
    command: tuple[str, ...] = ("kill", "1")
    interval: float = 30.0
    attempts: int = 3


def parse_restart_config(text: str | None) -> RestartConfig:
    default = RestartConfig()
    try:
        given = dict(json.loads(text or "{}"))
    except (ValueError, TypeError, RecursionError):
        return default
    attempts, interval = given.get("maxRetries"), _duration(given.get("retryInterval"))
    return RestartConfig(
        blacklist=_words(given.get("blacklist")),
        command=_words(given.get("restartCommand")) or default.command,
        interval=default.interval if interval is None else interval,
        attempts=attempts if isinstance(attempts, int) and attempts > 0 else default.attempts,
    )


def _words(value: Any) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list) else ()


def _duration(value: Any) -> float | None:
    """Parses a Go duration, such as `1m30s`, into seconds. None if it is malformed."""
    if not isinstance(value, str) or not re.fullmatch(f"0|(?:{_TERM})+", value):
        return None
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_TERM, value))
