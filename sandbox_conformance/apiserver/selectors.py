"""Label and field selectors, parsed into predicates."""

import re
from collections.abc import Callable, Iterator, Mapping

from ..kube.objects import dig, labels
from ..kube.transport import Obj
from . import names
from .refusals import bad_request

Predicate = Callable[[Obj], bool]

_WORD = r"[^\s!=<>(),]"
_REQUIREMENT = re.compile(
    rf"""\s*+(?: !\s*+(?P<absent>{_WORD}++)
               | (?P<key>{_WORD}++) \s*+
                 (?: (?P<operator>==|=|!=|<|>) \s*+ (?P<value>{_WORD}*+)
                   | (?P<set_operator>in|notin) \s*+ \((?P<values>[^()]*+)\) )? )
        \s*+(?P<end>,|\Z)""",
    re.VERBOSE,
)
_FIELD_TERM = re.compile(
    r"(?P<field>[^!=]*+)(?P<operator>!=|==|=)(?P<value>(?:\\[\\,=]|[^\\,=])*+)", re.DOTALL
)
_NUMBER = re.compile(r"[0-9]{1,18}")


def parse(label_selector: str, field_selector: str, fields: Mapping[str, str]) -> Predicate:
    """One predicate for a label selector and a field selector together.

    `fields` maps each selectable field to its dotted path, then optionally `|` and its value if absent.
    """
    tests = [*_label_tests(label_selector), *_field_tests(field_selector, fields)]
    if not tests:
        return lambda obj: True
    return lambda obj: all(test(obj) for test in tests)


def _label_tests(selector: str) -> Iterator[Predicate]:
    position, more = 0, bool(selector.strip())
    while more:
        match = _REQUIREMENT.match(selector, position)
        if not match:
            raise bad_request(f"unable to parse requirement: {selector[position : position + 80]!r}")
        yield _label_test(match)
        position, more = match.end(), bool(match["end"])


def _label_test(match: re.Match[str]) -> Predicate:
    key, operator = match["absent"] or match["key"], match["operator"] or match["set_operator"]
    values = {value.strip() for value in (match["value"] or match["values"] or "").split(",")}
    problems = [*names.qualified_name(key), *(p for value in values for p in names.label_value(value))]
    if operator in ("<", ">") and not _NUMBER.fullmatch(match["value"]):
        problems.append("for 'Gt', 'Lt' operators, the value must be an integer")
    if problems:
        raise bad_request(f"unable to parse requirement: {match[0][:80]!r}: {problems[0]}")
    if not operator:
        wanted = not match["absent"]
        return lambda obj: (key in labels(obj)) == wanted
    if operator in ("<", ">"):
        return _comparison(key, int(match["value"]), greater=operator == ">")
    wanted = operator not in ("!=", "notin")
    return lambda obj: (labels(obj).get(key) in values) == wanted


def _comparison(key: str, bound: int, *, greater: bool) -> Predicate:
    def test(obj: Obj) -> bool:
        value = labels(obj).get(key, "")
        return bool(_NUMBER.fullmatch(value)) and (int(value) > bound if greater else int(value) < bound)

    return test


def _field_tests(selector: str, fields: Mapping[str, str]) -> Iterator[Predicate]:
    for term in re.findall(r"(?:\\.?|[^\\,])++", selector, re.DOTALL):
        match = _FIELD_TERM.fullmatch(term)
        if not match:
            raise bad_request(f"invalid selector: can't understand {term[:80]!r}")
        if match["field"] not in fields:
            raise bad_request(f"field label not supported: {match['field'][:80]}")
        value = re.sub(r"\\(.)", r"\1", match["value"])
        yield _field_test(fields[match["field"]], value, wanted=match["operator"] != "!=")


def _field_test(source: str, value: str, *, wanted: bool) -> Predicate:
    dotted, _, default = source.partition("|")
    path = dotted.split(".")

    def test(obj: Obj) -> bool:
        found = dig(obj, *path, default=default)
        return ((str(found).lower() if isinstance(found, bool) else str(found)) == value) == wanted

    return test
