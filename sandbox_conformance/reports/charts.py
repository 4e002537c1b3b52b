"""The geometry of the report's pictures, which templates/charts.html draws."""

import bisect
import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..engine.results import Failure, Lane, Mark, Measurement, StepResult, Timeline

_TICK_GAP = 7.5
_BINS = 32


@dataclass(frozen=True)
class Bar:
    """A stretch of time in one row. `x` and `width` are in per cent of the time axis."""

    x: float
    width: float
    style: str
    label: str
    tip: str


@dataclass(eq=False)
class Row:
    kind: str
    name: str
    alias: str = ""
    """What the scenario calls the object."""
    note: str = ""
    bars: list[Bar] = field(default_factory=list)
    hits: list[tuple[float, str]] = field(default_factory=list)
    """The x position and the description of each fault that struck this row."""


class Axis:
    """A time axis, stretched where much happens: ten idle seconds often follow a race of milliseconds."""

    def __init__(self, moments: Iterable[float]) -> None:
        self._moments = sorted(set(moments))
        gaps = [b - a for a, b in itertools.pairwise(self._moments)]
        stretched = [math.log1p(gap / 0.008) for gap in gaps]
        # A third of the width stays true to time, so that a long wait still looks long.
        per_second = sum(stretched) / 2 / (sum(gaps) or 1)
        widths = (width + gap * per_second for gap, width in zip(gaps, stretched, strict=True))
        offsets = [0.0, *itertools.accumulate(widths)]
        self._xs = [100 * offset / (offsets[-1] or 1) for offset in offsets]

    def x(self, at: float) -> float:
        after = bisect.bisect_right(self._moments, at)
        if after in (0, len(self._moments)):
            return round(self._xs[-1 if after else 0], 2)
        (a, b), (left, right) = self._moments[after - 1 : after + 1], self._xs[after - 1 : after + 1]
        return round(left + (right - left) * (at - a) / (b - a), 2)

    def ticks(self) -> list[tuple[float, str]]:
        ticks: list[tuple[float, str]] = []
        for at in reversed(self._moments):
            if not ticks or ticks[-1][0] - self.x(at) >= _TICK_GAP:
                ticks.append((self.x(at), f"{at:.2f}s"))
        return ticks


class Lanes:
    """The layout of a failure's timeline: a row for the steps, and one for each fault and each object."""

    def __init__(self, timeline: Timeline, failure: Failure, steps: list[StepResult]) -> None:
        played = [(number, step) for number, step in enumerate(steps, 1) if "at" in step]
        starts = [step["at"] for _, step in played]
        ends = [hit["at"] for fault in timeline["faults"] for hit in fault["hits"][:1] + fault["hits"][-1:]]
        changes = [span["at"] for lane in timeline["lanes"] for span in lane["spans"]]
        self._end = max([timeline["seconds"], failure["at"], *changes])
        self._axis = Axis([*starts, *changes, *ends, failure["at"], self._end])
        self.ticks = self._axis.ticks()
        self.rows: list[Row] = []

        self._add(Row("steps", "")).bars = [
            self._bar(step["at"], until, f"step {step['status']}", f"{n} {step['keyword']} {step['text']}")
            for (n, step), until in zip(played, [*starts[1:], self._end], strict=False)
        ]
        fault_rows = [
            self._add(
                Row(
                    f"fault {number}",
                    f"fired {fault['fired']}\N{MULTIPLICATION SIGN}",
                    note=fault["description"],
                )
            )
            for number, fault in enumerate(timeline["faults"], 1)
        ]
        lanes = [self._add_lane(lane) for lane in timeline["lanes"]]
        for row, fault in zip(fault_rows, timeline["faults"], strict=True):
            for hit in fault["hits"]:
                for each in filter(None, (row, _row_of(hit, lanes))):
                    each.hits.append((self._axis.x(hit["at"]), f"{hit['at']:.2f}s {fault['description']}"))

        write = timeline.get("write")
        self.break_x = self._axis.x(failure["at"])
        self.break_row = _row_of(write, lanes) if write else None
        self.break_label = (
            "breaking write" if write else "crashed" if failure["kind"] == "crash" else "judged"
        )

    def _add(self, row: Row) -> Row:
        self.rows.append(row)
        return row

    def _add_lane(self, lane: Lane) -> Row:
        row = self._add(Row(lane["kind"], lane["name"], lane.get("alias", "")))
        ends = [*(span["at"] for span in lane["spans"][1:]), self._end]
        for span, until in zip(lane["spans"], ends, strict=False):
            holders = span.get("holders", [])
            role = " + ".join(holders) or ("idle" if span.get("idle") else "")
            words = " · ".join(filter(None, (role, span["text"])))
            if span["state"] != "gone":
                row.bars.append(
                    self._bar(span["at"], until, span["state"] + (" held" if holders else ""), words)
                )
        return row

    def _bar(self, at: float, until: float, style: str, words: str) -> Bar:
        x = self._axis.x(at)
        width, number = round(self._axis.x(until) - x, 2), words.partition(" ")[0]
        label = words if width > 4 else number if number.isdecimal() else ""
        return Bar(x, width, style, label, f"{at:.3f}s to {until:.3f}s: {words}")


def _row_of(mark: Mark, lanes: list[Row]) -> Row | None:
    return dict(enumerate(lanes)).get(mark.get("lane", -1))


class Histogram:
    left, width, floor, height = 36, 440, 140, 100

    def __init__(self, measurement: Measurement) -> None:
        samples = measurement["samples"]
        longest = max([*samples, measurement["p99"], 0.004])
        unit = 10.0 ** math.floor(math.log10(longest / 4))
        step = next(unit * factor for factor in (1, 2, 2.5, 5, 10) if 4 * unit * factor >= longest)
        self._span = 4 * step
        counts = [0] * _BINS
        for sample in samples:
            counts[min(max(int(sample / self._span * _BINS), 0), _BINS - 1)] += 1
        self.tallest = max(*counts, 1)
        self.bin_width = self.width / _BINS - 1
        size = self._span / _BINS
        self.bins = [
            (self._x(n * size), round(self.height * count / self.tallest, 1), f"{count} from {n * size:.3g}s")
            for n, count in enumerate(counts)
            if count
        ]
        self.ticks = [(self._x(n * step), f"{n * step:.3g}s") for n in range(5)]
        limits = measurement.get("limits", {})
        self.marks = [
            (
                self._x(value),
                f"{name.upper()} {value:.2f}s" + (f", limit {limits[name]:g}s" if name in limits else ""),
            )
            for name, value in (("p99", measurement["p99"]), ("p50", measurement["p50"]))
        ]

    def _x(self, seconds: float) -> float:
        return round(self.left + self.width * seconds / self._span, 1)
