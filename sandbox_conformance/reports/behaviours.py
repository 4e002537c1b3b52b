"""Which of the five behaviours that the project is for a run has checked."""

from contextlib import suppress

from ..apis import ADAPTERS
from ..apis.adapter import BEHAVIOURS
from ..errors import UsageError
from .model import FeatureStatus, Report


def checked(report: Report) -> list[tuple[str, FeatureStatus]]:
    """Each behaviour that the run checked, once for each API that has it."""
    return [
        (behaviour, feature)
        for name, behaviour in BEHAVIOURS.items()
        for feature in report["features"]
        if feature["name"] == name
    ]


def others(report: Report) -> str:
    """Sentences that name the rest; empty if there are none."""
    ran = {feature["name"] for _, feature in checked(report)}
    played = _played_in_core(report)
    rest = {name: behaviour for name, behaviour in BEHAVIOURS.items() if name not in ran}
    in_core = [f"{behaviour} ({played[name]})" for name, behaviour in rest.items() if name in played]
    absent = [behaviour for name, behaviour in rest.items() if name not in played]
    is_partial = report["filtered"] or not report["features"] or not report["complete"]
    why = "Not checked in this run" if is_partial else "Not part of this API"
    groups = {"In core": in_core, why: absent}
    return " ".join(f"{lead}: {', '.join(names)}." for lead, names in groups.items() if names)


def _played_in_core(report: Report) -> dict[str, str]:
    """By feature name, the core scenario that stands for it, with its outcome."""
    outcomes = {entry["id"]: entry["outcome"] for entry in report["scenarios"]}
    played: dict[str, str] = {}
    for api in dict.fromkeys(entry["api"] for entry in report["scenarios"]):
        with suppress(KeyError, UsageError):  # a stored report opens without its adapter
            pairs = ADAPTERS[api].behaviours_in_core.items()
            played |= {name: f"{each}: {outcomes[each]}" for name, each in pairs if each in outcomes}
    return played
