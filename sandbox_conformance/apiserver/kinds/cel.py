"""Evaluates one CEL expression of a CRD, on values as Kubernetes shows them to it."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...kube.transport import Obj
from .schema import identity, part_of

RULES = "x-kubernetes-validations"

# The library takes no time from Python, so the expression itself converts a string of such a format.
_CONVERTERS = {"date-time": "timestamp", "duration": "duration"}
_UNCONVERTED_FORMATS = ("date", "byte")
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}
_KEYWORDS = frozenset(
    {"as", "break", "const", "continue", "else", "false", "for", "function", "if", "import", "in", "let"}
    | {"loop", "namespace", "null", "package", "return", "true", "var", "void", "while"}
)
_TEXT = r""""(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' | //[^\n]*"""
_TOKEN = re.compile(
    rf"""{_TEXT} | \bhas\([\w.\s]+\)
      | (?<![\w.]) (?P<path> (?:self|oldSelf)\b (?:\.\w+\b(?!\s*\())* )
      | (?<=[.?]) (?P<field>\w+)""",
    re.VERBOSE,
)


class Unjudged(Exception):
    """The CEL library lacks something that the expression needs, so the rule cannot be judged."""


class EvaluationError(Exception):
    """An expression failed while it ran, as when it reads a field that is absent."""


@dataclass(frozen=True, slots=True)
class Expression:
    _source: str
    _is_old_optional: bool
    uses_old: bool

    def evaluate(self, value: Any, old: Any) -> Any:
        """Evaluates the expression on values from `shown`. `old` is None if there is no earlier value."""
        source = self._source
        if self._is_old_optional:  # nor does the library take an optional from Python
            option = "optional.none()" if old is None else "optional.of(oldSelf)"
            source = f"[dyn({option})].map(oldSelf, {source}\n)[0]"
        result = _compiled(source).eval(data={"self": value, "oldSelf": old})
        if result.type().name() != "ERROR":
            return result.plain_value()
        why = str(result.value()).partition(": ")[2]
        # A real server has checked the rule's types, knows more overloads, and reads Go's microseconds.
        if why.startswith("No matching overloads") or ("Duration" in why and "µs" in repr((value, old))):
            raise Unjudged(why)
        raise EvaluationError(why)


def prepare(source: str, schema: Obj, is_old_optional: bool = False) -> Expression:
    """Compiles the expression of a rule at this part of a schema. Raises Unjudged."""
    special = dict(_specially_typed(schema, "self"))

    def convert(token: re.Match[str]) -> str:
        name, *path = (token["path"] or token["field"] or "").split(".")
        part = functools.reduce(_property, path, schema) if token["path"] else {}
        if (converter := _CONVERTERS.get(part.get("format", ""))) and not is_old_optional:
            return f"{converter}({token[0]})"
        last = path[-1] if path else "self" if token["path"] else name
        if last in special and (not part or _is_special(part) or _holds_special(part)):
            raise Unjudged(f"it cannot read the {special[last]} in {last}")
        return token[0]

    converted = _TOKEN.sub(convert, source)
    _compiled(converted)
    uses_old = re.search(r"\boldSelf\b", re.sub(_TEXT, "", source, flags=re.VERBOSE))
    return Expression(converted, is_old_optional, bool(uses_old))


def shown(schema: Obj, value: Any, like: Any = None) -> Any:
    """A copy of `value` as a CEL expression sees it.

    A list whose order means nothing takes the order that it has in `like`.
    """
    if type(value) is int and schema.get("type") == "number":
        return float(value)
    if type(value) is list:
        if schema.get("x-kubernetes-list-type") not in ("set", "map") or type(like) is not list:
            others = like if type(like) is list and len(like) == len(value) else [None] * len(value)
            return [shown(schema.get("items", {}), *pair) for pair in zip(value, others, strict=True)]
        twins = {identity(schema, item): item for item in like}
        places = {key: place for place, key in enumerate(twins)}
        ordered = sorted(value, key=lambda item: places.get(identity(schema, item), len(places)))
        return [shown(schema.get("items", {}), item, twins.get(identity(schema, item))) for item in ordered]
    if type(value) is not dict:
        return value
    result, like = {}, like if type(like) is dict else {}
    for key, item in value.items():
        if key not in schema.get("properties", ()):
            result[key] = shown(part_of(schema, key), item, like.get(key))
        elif item is not None:
            result.update(dict.fromkeys(_spellings(key), shown(part_of(schema, key), item, like.get(key))))
    return result


@functools.lru_cache(maxsize=4096)
def _spellings(name: str) -> tuple[str, ...]:
    if name in _KEYWORDS:
        return name, f"__{name}__"
    return (re.sub(r"__|[-./]", lambda found: _ESCAPES[found[0]], name),)


def _property(schema: Obj, spelling: str) -> Obj:
    named = (part for name, part in schema.get("properties", {}).items() if spelling in _spellings(name))
    return next(named, part_of(schema, spelling))


def _is_special(schema: Obj) -> bool:
    return schema.get("format") in (*_CONVERTERS, *_UNCONVERTED_FORMATS)


def _holds_special(schema: Obj) -> bool:
    return any(_is_special(part) or _holds_special(part) for part in _elements(schema))


def _elements(schema: Obj) -> list[Obj]:
    return [schema[key] for key in ("items", "additionalProperties") if type(schema.get(key)) is dict]


def _specially_typed(schema: Obj, name: str) -> Iterator[tuple[str, str]]:
    """The name of each field that is a string in JSON but not in CEL, and what it holds."""
    if _is_special(schema):
        yield name, schema["format"].removeprefix("date-")
    for part in _elements(schema):
        yield from _specially_typed(part, name)
    for key, part in schema.get("properties", {}).items():
        yield from _specially_typed(part, _spellings(key)[-1])


@functools.cache
def _environment() -> Any:
    try:
        from cel_expr_python import cel
        from cel_expr_python.ext import ext_optional, ext_strings
    except ImportError:
        raise Unjudged("cel-expr-python is not installed") from None
    variables = {"self": cel.Type.DYN, "oldSelf": cel.Type.DYN}
    return cel.NewEnv(variables=variables, extensions=[ext_strings.ExtStrings(), ext_optional.ExtOptional()])


@functools.lru_cache(maxsize=1024)
def _compiled(source: str) -> Any:
    try:
        return _environment().compile(source)
    except RuntimeError as error:
        first = str(error).splitlines()[0]
        raise Unjudged(re.sub(r"^.*?<input>:\d+:\d+: | \(in container ''\)", "", first)) from None
