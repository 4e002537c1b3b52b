"""Step phrases, and the functions behind them.

Phrases are Cucumber Expressions. Each API has its own vocabulary: the shared steps and its adapter's.
"""

import functools
import importlib
import importlib.abc
import importlib.util
import inspect
import pkgutil
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from cucumber_expressions.errors import CucumberExpressionError
from cucumber_expressions.expression import CucumberExpression

from ..apis import ADAPTERS
from ..apis.roles import plural
from ..bundled import FEATURES, STEPS
from ..errors import UsageError, unknown
from . import accepting
from .aliases import ALIASES, Alias
from .field_tables import FieldKeys, FieldTable
from .manifest_steps import Manifest, read_manifest
from .parameter_help import nearest_form
from .parameters import parameter_types
from .scenario import Step, StepKind
from .step_files import import_step_file, is_in_view

Function = TypeVar("Function", bound=Callable[..., object])

# A Given may act or wait, but only a `then` function can stand behind Then: the others assert nothing.
_USABLE_AS: dict[StepKind, tuple[StepKind, ...]] = {
    "given": ("given",),
    "when": ("given", "when"),
    "then": ("given", "then"),
}


@dataclass(frozen=True, eq=False)
class Definition:
    api: str | None
    kind: StepKind
    phrase: str
    function: Callable[..., object]
    keys: Collection[str] | None

    @property
    def is_bundled(self) -> bool:
        return self.function.__module__.startswith(f"{STEPS}.")

    @property
    def summary(self) -> str:
        return " ".join(inspect.cleandoc(self.function.__doc__ or "").split())


_DEFINITIONS: list[Definition] = []


class Steps:
    """Decorators that define steps for one API, or for all of them.

    The function takes the World, then one argument for each parameter of the phrase. With `keys`, the step
    may have a table of two columns, whose first holds those keys; it arrives as the dict `table`.
    Any further argument without a default is a pytest fixture.
    """

    def __init__(self, api: str | None = None) -> None:
        if api is not None and api not in ADAPTERS:
            raise UsageError(unknown("API", api, ADAPTERS))
        self._api = api

    def given(self, phrase: str, keys: Collection[str] | None = None) -> Callable[[Function], Function]:
        return self._define("given", phrase, keys)

    def when(self, phrase: str, keys: Collection[str] | None = None) -> Callable[[Function], Function]:
        return self._define("when", phrase, keys)

    def then(self, phrase: str, keys: Collection[str] | None = None) -> Callable[[Function], Function]:
        return self._define("then", phrase, keys)

    def _define(
        self, kind: StepKind, phrase: str, keys: Collection[str] | None
    ) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            _DEFINITIONS.append(Definition(self._api, kind, phrase, function, keys))
            return function

        return register


class StepError(Exception):
    """A step's text or table fits no definition."""


@dataclass(frozen=True)
class BoundStep:
    """A step's function with the values of its text and table."""

    definition: Definition
    values: list[Any]
    keywords: dict[str, Any]
    """The arguments `table` and `manifest`, if the function takes them."""
    fields: FieldTable | None = None
    """The rows of the step's table whose keys are field paths."""
    is_reworded: bool = False
    """Whether the step's text is a retired phrase."""
    variant: str = ""
    """Which check the step's words choose, if its function has several."""

    @property
    def manifest(self) -> Manifest | None:
        return self.keywords.get("manifest")

    @property
    def fixtures(self) -> list[str]:
        """The names of the function's arguments that the step does not fill, which pytest fixtures must."""
        function = inspect.unwrap(self.definition.function, stop=_passes_no_keywords_on)
        left = list(inspect.signature(function, follow_wrapped=False).parameters.values())
        positional = [each for each in left if each.kind < each.VAR_POSITIONAL][: 1 + len(self.values)]
        return [
            each.name
            for each in left
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
            and each.default is each.empty
            and each not in positional
            and each.name not in self.keywords
        ]


def check_names(step: BoundStep, given: set[str]) -> None:
    """Raises StepError if a bundled step uses a name that no object can have.

    Call it for each step of a scenario in turn; `given` collects the aliases, which are exempt.
    """
    given.update(accepting.given_names(step.definition.function, step.values))
    try:
        for ref in accepting.refs(step.values):
            if step.definition.is_bundled and ref.alias not in given:
                accepting.check_name(ref.alias)
    except ValueError as error:
        raise StepError(str(error)) from None


def _passes_no_keywords_on(wrapper: Callable[..., object]) -> bool:
    """Whether a decorator's wrapper takes no `**kwargs`.

    The decorator then gives what the wrapped function lacks, whatever fixtures have those names.
    """
    return inspect.isfunction(wrapper) and not wrapper.__code__.co_flags & inspect.CO_VARKEYWORDS


class Vocabulary:
    def __init__(self, api: str, step_files: Iterable[Path] = ()) -> None:
        _import_steps_of(api)
        modules = {import_step_file(path).__name__ for path in step_files}
        self._api = api
        self._matches: dict[str, list[Definition]] = {}
        self.definitions = [
            definition
            for definition in _DEFINITIONS
            if definition.api in (None, api)
            and (definition.is_bundled or is_in_view(definition.function.__module__, modules))
        ]

    def bind(self, step: Step) -> BoundStep:
        """Finds the step's definition, and parses and checks its arguments. Raises StepError."""
        try:
            text, table = self._in_core_words(step)
            return self._bind(self._definition(step, text), step, text, table)
        except ValueError as error:
            raise StepError(str(error)) from None

    def definition_of(self, step: Step) -> Definition:
        """The definition of a step that `bind` has accepted."""
        return self._definition(step, self._in_core_words(step)[0])

    def _in_core_words(self, step: Step) -> tuple[str, dict[str, str]]:
        rows = _rows(step)
        return (step.text, rows) if self._fitting(step.text) else reworded(self._api, step.text, rows)

    def matches(self, text: str) -> list[Definition]:
        """The definitions that a step's text fits, as it stands or reworded."""
        if found := self._fitting(text):
            return found
        alias, texts = _alias_of(self._api, text)
        return self._fitting(alias.core.format(*texts)) if alias else []

    def _fitting(self, text: str) -> list[Definition]:
        if text not in self._matches:
            self._matches[text] = [each for each in self.definitions if _pattern(self._api, each).match(text)]
        return self._matches[text]

    def _definition(self, step: Step, text: str) -> Definition:
        matches = self._fitting(text)
        usable = [definition for definition in matches if step.kind in _USABLE_AS[definition.kind]]
        if not usable:
            if matches:
                raise ValueError(
                    f"{step.text!r} is a {matches[0].kind.title()} step, not a {step.kind.title()}"
                )
            phrases = (each.phrase for each in self.definitions if step.kind in _USABLE_AS[each.kind])
            raise ValueError(unknown("step", step.text, [nearest_form(self._api, step.text, phrases)]))
        # A user's step stays theirs when the core grows a form like it, and never stands in for one of ours.
        wants_ours = text != step.text or bool(step.file and step.file.is_relative_to(FEATURES))
        usable = [each for each in usable if each.is_bundled == wants_ours] or usable
        if len(usable) > 1:
            raise ValueError(f"{step.text!r} fits both {usable[0].phrase!r} and {usable[1].phrase!r}")
        return usable[0]

    def _bind(self, definition: Definition, step: Step, text: str, table: dict[str, str]) -> BoundStep:
        function, keys, adapter = definition.function, definition.keys, ADAPTERS[self._api]
        if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
            raise ValueError(
                f"the step function {function.__name__} would never run: write it without async or yield"
            )
        values = [argument.value for argument in _expression(self._api, definition).match(text)]
        _check_keys(definition, table)
        keywords: dict[str, Any] = {} if keys is None else {"table": table}
        if accepting.wants_manifest(function):
            keywords["manifest"] = read_manifest(adapter, step, next(iter(values), None))
        elif step.doc_string is not None:
            raise ValueError("this step takes no doc string; use a table")
        if not definition.is_bundled:
            return BoundStep(definition, values, keywords)
        arguments = accepting.arguments_of(function, values, **keywords, adapter=adapter)
        accepting.check_values(function, arguments)
        fields = None
        if isinstance(keys, FieldKeys) and table:
            kind = accepting.apply_rule(keys.kind, arguments)
            rows = {key: value for key, value in table.items() if key not in keys.own}
            fields = FieldTable(adapter, kind, rows, keys.sets)
            if keys.sets:
                adapter.edited(kind, adapter.blank(kind, "", str), rows)
        return BoundStep(
            definition, values, keywords, fields, text != step.text, accepting.variant(function, arguments)
        )


def reworded(api: str, text: str, table: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """Returns a retired phrase's core text and table, and any other step's as they are. Raises ValueError."""
    _import_steps_of(api)
    alias, texts = _alias_of(api, text)
    if not alias:
        return text, dict(table)
    text, rows = alias.reword(texts, table)
    for noun in (*ADAPTERS[api].kinds, "task", "spare"):
        text = re.sub(rf"(?<= 1 )(\w+ )?{plural(noun)}\b", rf"\1{noun}", text)
    return text, rows


@functools.cache
def _alias_of(api: str, text: str) -> tuple[Alias | None, list[str]]:
    """The alias that a step's text fits, if any, and the text of each of its parameters."""
    for alias in ALIASES:
        if alias.api in (None, api) and _pattern(api, alias).match(text):
            return alias, [argument.group.value for argument in _expression(api, alias).match(text)]
    return None, []


@functools.cache
def _expression(api: str, form: Definition | Alias) -> Any:
    try:
        return CucumberExpression(form.phrase, parameter_types(api))
    except CucumberExpressionError as error:
        assert isinstance(form, Definition)
        code = form.function.__code__
        raise UsageError(f"{code.co_filename}:{code.co_firstlineno}: {error}") from None


@functools.cache
def _pattern(api: str, form: Definition | Alias) -> re.Pattern[str]:
    return re.compile(_expression(api, form).regexp)


def _rows(step: Step) -> dict[str, str]:
    table: dict[str, str] = {}
    for row in step.table:
        if len(row) != 2:
            raise ValueError("a step's table has two columns: a key and its value")
        if row[0] in table:
            raise ValueError(f"the table key {row[0]!r} appears twice")
        table[row[0]] = row[1]
    return table


def _check_keys(definition: Definition, table: Mapping[str, str]) -> None:
    keys = definition.keys
    if keys is None:
        if table:
            raise ValueError("this step takes no table")
        return
    if definition.kind == "then" and not table and not (isinstance(keys, FieldKeys) and keys.is_optional):
        raise ValueError("this step asserts nothing without a table")
    for key in table:
        if key not in keys:
            raise ValueError(unknown("table key", key, keys))


@functools.cache
def _import_steps_of(api: str) -> None:
    """Imports the shared step modules and the API's own."""
    # Packages among the shared modules belong to one API each.
    shared = pkgutil.iter_modules(importlib.import_module(STEPS).__path__, f"{STEPS}.")
    for name in (each.name for each in shared if not each.ispkg):
        importlib.import_module(name)
    for name in ADAPTERS[api].vocabulary:
        try:
            package = importlib.import_module(name)
            for module in pkgutil.walk_packages(getattr(package, "__path__", ()), f"{name}."):
                importlib.import_module(module.name)
        except (Exception, SystemExit) as error:
            raise UsageError(f"the vocabulary of {api} ({name}): {type(error).__name__}: {error}") from None
