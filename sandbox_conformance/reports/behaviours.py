"""Which of the five behaviours that the project is for a run has checked."""

from ..apis import ADAPTERS
from ..apis.adapter import BEHAVIOURS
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
    groups = {"Checked in core": in_core, why: absent}
    return " ".join(f"{lead}: {', '.join(names)}." for lead, names in groups.items() if names)


def _played_in_core(report: Report) -> dict[str, str]:
    judged = [entry for entry in report["scenarios"] if entry["outcome"] in ("passed", "failed")]
    ids, apis = {entry["id"] for entry in judged}, {entry["api"] for entry in judged}
    pairs = (pair for api in ADAPTERS if api in apis for pair in ADAPTERS[api].behaviours_in_core.items())
    return {name: scenario for name, scenario in pairs if scenario in ids}
