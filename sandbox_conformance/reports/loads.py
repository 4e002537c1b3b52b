"""The words for a load's shape and figures."""

from ..shapes import Shape
from .model import Entry, Report


def shape_in(report: Report) -> str:
    """The shape of the run's load, as --load takes it. Empty if none was played."""
    loads = (entry["load"] for entry in report["scenarios"] if "load" in entry)
    return next(
        (str(Shape(each["nodes"], each["pool"], each["rate"], each["seconds"])) for each in loads), ""
    )


def figures(entry: Entry) -> list[str]:
    load = entry.get("load")
    if not load or not {"claims", "offeredRate", "writesPerClaim"} <= load.keys():
        return []
    return [
        f"{load['claims']:,} claims offered at {load['offeredRate']:g} of {load['rate']:g} a second",
        f"{load['writesPerClaim']:.1f} writes for each claim",
    ]
