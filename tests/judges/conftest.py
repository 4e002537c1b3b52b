import time
from datetime import UTC, datetime

import pytest

from .stage import stage  # noqa: F401


@pytest.fixture
def clock(monkeypatch):
    """Stops the time of day at the monotonic second 0. Gives the timestamp of so many seconds later."""
    now = 2_000_000_000
    monkeypatch.setattr(time, "time", lambda: now)
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    return lambda seconds: datetime.fromtimestamp(now + seconds, UTC).isoformat()
