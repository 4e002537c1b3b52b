"""Tracks whether the current step's phrases for pods mean those of now, or those since its span began.

A user's step may select pods first, and only then say whether its check is a "never". If the two meanings
differ by then, its "never" is passed over, and the step is played once more for that alone.
"""

from dataclasses import dataclass, field

from .thens import Never, Then


@dataclass
class Reading:
    is_then: bool = False
    from_start: bool = False
    is_second: bool = False
    is_ambiguous: bool = False
    """Whether the step has selected other pods than it would have from the start of the span."""
    passed_over: list[Then] = field(default_factory=list)

    def takes(self, then: Then) -> bool:
        is_never = isinstance(then, Never)
        if is_never if self.is_second else not (is_never and self.is_ambiguous):
            return True
        self.passed_over.append(then)
        return False
