"""Whether a pool's pods would do for a sandbox, going by their two templates."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from ..runtime.objects import Json
from ..runtime.quantities import parse_quantity
from .choice_profile import Profile
from .objects import BatchSandbox, Pool


class Fit:
    def fits(self, sandbox: BatchSandbox, pool: Pool, profile: Profile) -> bool:
        try:
            wanted, offered = _pod_spec(sandbox), _pod_spec(pool)
            labels = pool.labels | (offered.get("nodeSelector") or {})
            filters: dict[str, Callable[[], bool]] = {
                "image": lambda: self.shares_image(wanted, offered),
                "resource": lambda: self.covers_requests(wanted, offered),
                "nodeselector": lambda: (
                    self.meets_selector(wanted, labels) and self.meets_affinity(wanted, labels)
                ),
                "labelselector": lambda: self.shares_labels(sandbox, pool, profile.label_keys),
            }
            return all(passes() for name, passes in filters.items() if name in profile.filters)
        except (AttributeError, KeyError, TypeError, ValueError):
            return False  # Admission checks no template, and a malformed one fits nothing.

    def shares_labels(self, sandbox: BatchSandbox, pool: Pool, keys: Sequence[str]) -> bool:
        return all(key in sandbox.labels and sandbox.labels[key] == pool.labels.get(key) for key in keys)

    def shares_image(self, wanted: Json, offered: Json) -> bool:
        return not _images(wanted) or not _images(wanted).isdisjoint(_images(offered))

    def covers_requests(self, wanted: Json, offered: Json) -> bool:
        supply = _requests(offered)
        return all(supply[name] >= amount for name, amount in _requests(wanted).items())

    def meets_selector(self, wanted: Json, labels: Mapping[str, str]) -> bool:
        return all(labels.get(key) == value for key, value in (wanted.get("nodeSelector") or {}).items())

    def meets_affinity(self, wanted: Json, labels: Mapping[str, str]) -> bool:
        affinity = (wanted.get("affinity") or {}).get("nodeAffinity") or {}
        required = affinity.get("requiredDuringSchedulingIgnoredDuringExecution") or {}
        terms = required.get("nodeSelectorTerms") or [{}]
        return any(all(_holds(each, labels) for each in term.get("matchExpressions") or []) for term in terms)


def _pod_spec(owner: Pool | BatchSandbox) -> Json:
    return (owner.spec.get("template") or {}).get("spec") or {}


def _images(spec: Json) -> set[str]:
    return {each["image"] for each in spec.get("containers") or [] if each.get("image")}


def _requests(spec: Json) -> dict[str, Fraction]:
    sums: dict[str, Fraction] = defaultdict(Fraction)
    for container in spec.get("containers") or []:
        for name, amount in ((container.get("resources") or {}).get("requests") or {}).items():
            sums[name] += parse_quantity(amount)
    return sums


def _holds(expression: Json, labels: Mapping[str, str]) -> bool:
    value, values = labels.get(expression["key"]), expression.get("values") or []
    match expression["operator"]:
        case "In":
            return value in values
        case "NotIn":
            return value not in values
        case "Exists":
            return value is not None
        case "DoesNotExist":
            return value is None
        case "Gt" | "Lt" as operator if value and value.removeprefix("-").isdecimal() and values:
            return int(value) > int(values[0]) if operator == "Gt" else int(value) < int(values[0])
    return False
