"""Guesses from a scenario's text how long it takes. Only the order of starts and the shards depend on it."""

import itertools
import re
from collections.abc import Sequence

from ..apis.adapter import CORE, FAILOVER
from ..engine.scenario import Scenario
from ..limits import Limits

_WATCHES = re.compile(
    r"\b(?:n?ever|keeps|timers|left alone|no writes?|no task call|nothing but|stops writing"
    r"|before they|sends at most)\b"
)
_STATED_WAIT = re.compile(r"\b(?:for|past|first|period of|after) (\d{1,4}) seconds\b")
_START_SECONDS = 2
_SLOW_SECONDS = 10
_TAKEOVER_SECONDS = 8
_LONG_SECONDS = 20
_GOLDEN_RATIO = 0.6180339887


def expected_seconds(scenario: Scenario) -> float:
    # The Thens that follow one another are watched together.
    runs = itertools.groupby(scenario.steps, lambda step: step.kind)
    watches = sum(any(_WATCHES.search(step.text) for step in steps) for _, steps in runs)
    stated = sum(int(seconds) for step in scenario.steps for seconds in _STATED_WAIT.findall(step.text))
    extra = _SLOW_SECONDS * scenario.slow + _TAKEOVER_SECONDS * (FAILOVER in scenario.features)
    return _START_SECONDS + Limits.never * watches + stated + extra


def starting_order(scenarios: Sequence[Scenario]) -> list[int]:
    """The scenarios' indices, in the order in which to start them.

    The longer one is, the earlier it must start, so that none holds up the end. Longest first would start
    all the heavy ones together, so each is scattered over as much of the run as it can afford.
    """

    def moment(index: int) -> float:
        scenario = scenarios[index]
        # Many controllers lack an optional feature, and its scenarios then wait until patience runs out.
        failing = Limits.patience / 2 * (CORE not in scenario.features)
        length = min((expected_seconds(scenario) + failing) / _LONG_SECONDS, 1)
        return index * _GOLDEN_RATIO % 1 * (1 - 0.8 * length)

    return sorted(range(len(scenarios)), key=moment)
