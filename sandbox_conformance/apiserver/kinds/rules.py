"""Validates a custom object by its CRD's CEL rules (x-kubernetes-validations)."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...kube.transport import Obj
from ..patches import same_json
from ..refusals import Cause, Unsupported, quoted
from . import cel
from .schema import old_items

_REASONS = {
    "FieldValueInvalid": "Invalid value",
    "FieldValueForbidden": "Forbidden",
    "FieldValueRequired": "Required value",
    "FieldValueDuplicate": "Duplicate value",
}
# After one of these, a rule could not rely on the shape of the object.
_BLOCKING = {
    f"FieldValue{what}" for what in ("NotSupported", "Required", "TooLong", "TooMany", "TypeInvalid")
}
_NOT_CHECKED = Cause(
    "<nil>",
    "FieldValueInvalid",
    "Invalid value: null: some validation rules were not checked because the object was invalid; "
    "correct the existing errors to complete validation",
)
_PATH_STEP = re.compile(r"\.([^.\[]+)|\['(.*?)'\]")


class _Rule:
    def __init__(self, entry: Obj, schema: Obj) -> None:
        """Compiles one entry of x-kubernetes-validations. Raises cel.Unjudged."""
        self._entry, self._schema = entry, schema
        self._is_old_optional = bool(entry.get("optionalOldSelf"))
        self._test = cel.prepare(entry["rule"], schema, self._is_old_optional)

    def check(self, value: Any, old: Any, path: str, is_unchanged: bool) -> Iterator[Cause]:
        if self._test.uses_old and old is None and not self._is_old_optional:
            return
        # What an update leaves alone may stay invalid, unless the rule is about the update, or breaks.
        is_excused = is_unchanged and not self._test.uses_old
        named = (self._entry.get("message") or self._entry["rule"]).strip()
        values = (
            cel.shown(self._schema, value),
            cel.shown(self._schema, old if self._test.uses_old else None, value),
        )
        type_ = quoted(self._schema.get("type", ""))
        try:
            if self._test.evaluate(*values) is True or is_excused:
                return
        except cel.Unjudged as why:
            raise Unsupported(f"the CEL rule at {path or 'the root'} on this value ({why})") from None
        except cel.EvaluationError as error:
            text = f"Invalid value: {type_}: {error} evaluating rule: {named}"
            yield Cause(path or "<nil>", "FieldValueInvalid", text)
            return
        reason = self._entry.get("reason") if self._entry.get("reason") in _REASONS else "FieldValueInvalid"
        message = self._worded(*values) or (named if self._entry.get("message") else f"failed rule: {named}")
        parts = [_REASONS[str(reason)]]
        if reason in ("FieldValueInvalid", "FieldValueDuplicate"):
            parts.append(type_)
        if reason != "FieldValueDuplicate":
            parts.append(message)
        yield Cause(self._blamed(path) or "<nil>", str(reason), ": ".join(parts))

    def _worded(self, value: Any, old: Any) -> str:
        """The text of the rule's messageExpression. Empty if there is none, or it gives no single line."""
        with contextlib.suppress(cel.Unjudged, cel.EvaluationError):
            if source := self._entry.get("messageExpression"):
                text = cel.prepare(source, self._schema, self._is_old_optional).evaluate(value, old)
                return text.strip() if type(text) is str and "\n" not in text.strip() else ""
        return ""

    def _blamed(self, path: str) -> str:
        schema = self._schema
        for dotted, bracketed in _PATH_STEP.findall(self._entry.get("fieldPath", "")):
            key, properties = dotted or bracketed, schema.get("properties", {})
            path = f"{path}.{key}".lstrip(".") if key in properties else f"{path}[{key}]"
            schema = properties.get(key) or schema.get("additionalProperties") or {}
        return path


class Rules:
    """The CEL rules at and below one part of a schema. Parts without any are left out, for speed."""

    def __init__(self, schema: Obj) -> None:
        self._schema = schema
        self._own: list[_Rule] = []
        self._unjudged: list[str] = []
        for entry in schema.get(cel.RULES) or ():
            try:
                self._own.append(_Rule(entry, schema))
            except cel.Unjudged as why:
                self._unjudged.append(f"{' '.join(entry['rule'].split())} ({why})")
        self._properties = {
            k: below for k, part in schema.get("properties", {}).items() if (below := Rules(part))
        }
        parts = (schema.get("items"), schema.get("additionalProperties"))
        self._elements = next((Rules(part) for part in parts if type(part) is dict), None)

    def __bool__(self) -> bool:
        return bool(self._own or self._unjudged or self._properties or self._elements)

    def unjudged(self, path: str = "") -> Iterator[str]:
        yield from (f"at {path or 'the root'}: {rule}" for rule in self._unjudged)
        for key, below in self._properties.items():
            yield from below.unjudged(f"{path}.{key}".lstrip("."))
        if self._elements:
            yield from self._elements.unjudged(f"{path}[*]")

    def check(self, obj: Obj, old: Obj | None, earlier: Sequence[Cause]) -> Iterator[Cause]:
        """Yields a cause for each rule that the object breaks. `earlier` is what else is wrong with it."""
        if self and any(cause.reason in _BLOCKING for cause in earlier):
            yield _NOT_CHECKED
        elif self:
            yield from self._check(obj, old, "", False)

    def _check(self, value: Any, old: Any, path: str, is_unchanged: bool) -> Iterator[Cause]:
        if value is None:
            return
        is_unchanged = is_unchanged or same_json(value, old)
        for rule in self._own:
            yield from rule.check(value, old, path, is_unchanged)
        if type(value) is dict:
            olds = old if type(old) is dict else {}
            for key, below in self._properties.items():
                yield from below._check(
                    value.get(key), olds.get(key), f"{path}.{key}".lstrip("."), is_unchanged
                )
            if self._elements:
                for key, item in value.items():
                    yield from self._elements._check(item, olds.get(key), f"{path}[{key}]", is_unchanged)
        elif type(value) is list and self._elements:
            for index, pair in enumerate(zip(value, old_items(self._schema, value, old), strict=True)):
                yield from self._elements._check(*pair, f"{path}[{index}]", is_unchanged)


def unjudged_rules(crds: Sequence[Obj]) -> list[str]:
    """A line of text for each CEL rule of the CRDs that the fake cannot evaluate."""
    lines = []
    for crd in crds:
        for version in crd["spec"]["versions"]:
            with contextlib.suppress(TypeError, AttributeError, KeyError):  # a malformed schema refuses all
                rules = Rules(version["schema"]["openAPIV3Schema"])
                lines += [f"{crd['metadata']['name']} {version['name']} {line}" for line in rules.unjudged()]
    return lines
