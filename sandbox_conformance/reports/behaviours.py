"""Which of the five behaviours that the project is for a run has checked."""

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


def unchecked(report: Report) -> str:
    """A sentence that names the others; empty if there are none."""
    ran = {behaviour for behaviour, _ in checked(report)}
    others = ", ".join(behaviour for behaviour in BEHAVIOURS.values() if behaviour not in ran)
    why = (
        "Not checked in this run" if report["filtered"] or not report["features"] else "Not part of this API"
    )
    return f"{why}: {others}." if others else ""
