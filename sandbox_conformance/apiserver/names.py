"""The rules for names and labels. Each returns what is wrong with a value, or nothing."""

import functools
import re
from collections.abc import Callable, Iterator

from .refusals import Cause, bad_value

Rule = Callable[[str], tuple[str, ...]]

_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_WORD = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]"
_ENDS = "and must start and end with an alphanumeric character"


def _rule(limit: int, pattern: str, description: str, unit: str = "characters") -> Rule:
    matches = re.compile(pattern).fullmatch

    def problems(value: str) -> tuple[str, ...]:
        length = (f"must be no more than {limit} {unit}",) if len(value) > limit else ()
        return length if matches(value) else (*length, description)

    return problems


dns_label = _rule(
    63,
    _LABEL,
    f"a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', {_ENDS}",
)
dns_subdomain = _rule(
    253,
    rf"{_LABEL}(\.{_LABEL})*",
    f"a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', {_ENDS}",
)
dns_1035_label = _rule(
    63,
    "[a-z]([-a-z0-9]*[a-z0-9])?",
    "a DNS-1035 label must consist of lower case alphanumeric characters or '-', "
    "start with an alphabetic character, and end with an alphanumeric character",
)
label_value = _rule(
    63,
    f"({_WORD})?",
    f"a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', {_ENDS}",
    "bytes",
)
data_key = _rule(
    253, "[-._a-zA-Z0-9]+", "a valid config key must consist of alphanumeric characters, '-', '_' or '.'"
)
_name_part = _rule(63, _WORD, f"must consist of alphanumeric characters, '-', '_' or '.', {_ENDS}", "bytes")


@functools.lru_cache(maxsize=1024)
def qualified_name(value: str) -> tuple[str, ...]:
    prefix, slash, name = value.rpartition("/")
    in_prefix = [f"prefix part {problem}" for problem in dns_subdomain(prefix)] if slash else []
    return (*in_prefix, *(f"name part {problem}" for problem in _name_part(name)))


def path_segment(value: str) -> tuple[str, ...]:
    if value in (".", ".."):
        return (f"may not be '{value}'",)
    return tuple(f"may not contain '{character}'" for character in "/%" if character in value)


def check(rule: Rule, field: str, value: str) -> Iterator[Cause]:
    for problem in rule(value):
        yield bad_value(field, value, problem)


def check_labels(field: str, labels: dict[str, str]) -> Iterator[Cause]:
    for key, value in labels.items():
        yield from check(qualified_name, field, key)
        yield from check(label_value, field, value)
