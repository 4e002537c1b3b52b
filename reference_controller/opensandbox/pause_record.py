"""A sandbox's record of how far its pause has come. The status only reports it."""

import json
from typing import NamedTuple

AWAKE, PAUSING, PAUSED, RESUMING = "", "Pausing", "Paused", "Resuming"


class Pause(NamedTuple):
    stage: str = AWAKE
    generation: int = 0
    """The generation of the spec that was last acted on."""
    failure: str = ""
    """Why that spec's pause failed. It is not tried again until the spec changes."""


def parse_pause(text: str | None) -> Pause:
    try:
        stage, generation, failure = json.loads(text or "")
        return Pause(str(stage), int(generation), str(failure))
    except (ValueError, TypeError, OverflowError, RecursionError):
        return Pause()


def format_pause(pause: Pause) -> str:
    return json.dumps(pause)
