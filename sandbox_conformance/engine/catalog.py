"""Reads the scenarios of feature files, and refuses any that could pass without testing anything."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gherkin import Compiler, Parser
from gherkin.dialect import Dialect
from gherkin.errors import CompositeParserException, ParserError

from ..apis import ADAPTERS, CORE, DEFAULT_APIS, Feature
from ..bundled import FEATURES
from ..errors import UsageError, unknown
from ..inputs import read_text
from . import tags as tagging
from .exits import import_steps
from .finding import feature_files, step_files
from .links import WEB_ADDRESS, links_above
from .scenario import Scenario
from .scripts import Script
from .sharing import as_scenario_of, in_words_of, is_shared, specification_of
from .vocabulary import Vocabulary

_ID = re.compile(r"[a-z0-9][a-z0-9-]{0,99}")
_API = re.compile(r"@api:([^\s@]+)")
_ODD_SPACE = re.compile(r"\S+[^\S ]")
_PLACEHOLDER = re.compile(r"(?<!\(\?P)<([^<>/!?=][^<>=]*)>")
_PLACEHOLDER_IN_YAML = re.compile(r"^[^#]*?(<\w+(?:[ -]\w+)*>)")
_NO_FEATURES: Mapping[str, Feature] = {}


@dataclass(frozen=True)
class Catalog:
    scenarios: list[Scenario]
    step_files: list[Path]
    own_features: Mapping[str, Feature] = field(default_factory=dict)
    """The features that the user's config declares. They apply to every API."""

    def features_of(self, api: str) -> dict[str, Feature]:
        return {**ADAPTERS[api].features, **self.own_features}


def vocabulary_of(api: str, own_steps: Sequence[Path]) -> Vocabulary:
    """Imports the user's step files, and returns the API's vocabulary with their steps.

    Raises UsageError for a step file that cannot be imported, or that exits.
    """
    for path in own_steps:
        import_steps(path)
    return Vocabulary(api, own_steps)


def skim(
    file: Path, apis: Sequence[str], own_features: Mapping[str, Feature] = _NO_FEATURES
) -> list[Scenario]:
    """Reads a file's scenarios without checking their steps, whose definitions may be yet to be found."""
    try:
        return list(_FeatureFile(file, lambda api: None, [], own_features).scenarios(apis))
    except UsageError:
        return []


def load_specification(
    apis: Sequence[str],
    own_paths: Sequence[Path] = (),
    own_features: Mapping[str, Feature] = _NO_FEATURES,
    is_played: Callable[[Scenario], bool] | None = None,
) -> Catalog:
    """Loads the whole specification of these APIs and the user's own scenarios, sorted by API."""
    paths = [*specification_of(apis), *own_paths]
    catalog = load_catalog(paths, apis=apis, own_features=own_features, is_played=is_played)
    return Catalog(sorted(catalog.scenarios, key=lambda each: each.api), catalog.step_files, own_features)


def load_catalog(
    paths: Sequence[Path],
    files: Sequence[Path] | None = None,
    apis: Sequence[str] = DEFAULT_APIS,
    own_features: Mapping[str, Feature] = _NO_FEATURES,
    more_steps: Sequence[Path] = (),
    is_played: Callable[[Scenario], bool] | None = None,
) -> Catalog:
    """Reads and checks feature files. Raises UsageError with every problem, each as FILE:LINE: cause.

    `files` are the feature files to read, where those are not all that `paths` hold. A shared file is written
    out for each of the `apis`. A bundled file of which nothing `is_played` is only skimmed, to save time.
    """
    files = feature_files(paths) if files is None else files
    own_steps = sorted({*step_files(paths, files), *more_steps})
    for path in own_steps:
        import_steps(path)
    vocabularies = functools.cache(lambda api: Vocabulary(api, own_steps))
    problems: list[str] = []
    scenarios: dict[str, Scenario] = {}

    def scenarios_of(file: Path) -> Iterable[Scenario]:
        if is_played and file.is_relative_to(FEATURES):
            skimmed = skim(file, apis, own_features)
            if skimmed and not any(map(is_played, skimmed)):
                return skimmed
        return _FeatureFile(file, vocabularies, problems, own_features).scenarios(apis)

    read = [scenario for file in files for scenario in scenarios_of(file)]
    # An Outline's id names its rows, so it clashes with a scenario of that id too.
    bundled = {each.id.partition(".")[0] for each in read if is_specified(each)}
    for scenario in read:
        if (name := scenario.id.partition(".")[0]) in bundled and not is_specified(scenario):
            problems.append(f"{place_of(scenario)}: a bundled scenario has the id {name!r}; choose another")
        elif (first := scenarios.setdefault(scenario.id, scenario)) is not scenario:
            problems.append(
                f"{place_of(scenario)}: the id {scenario.id!r} is already used at {place_of(first)}"
            )
    if problems:
        raise UsageError("\n".join(dict.fromkeys(problems)))
    return Catalog(list(scenarios.values()), own_steps, own_features)


def is_specified(scenario: Scenario) -> bool:
    """Whether the scenario is part of its API's specification, and not the user's own."""
    return any(map(scenario.path.is_relative_to, specification_of([scenario.api])))


def place_of(scenario: Scenario) -> str:
    return f"{shown(scenario.path)}:{scenario.line}"


def source_of(scenario: Scenario) -> str:
    """The scenario's FILE:LINE for reports. A bundled file is named by its path in the suite's repository."""
    if scenario.path.is_relative_to(FEATURES):
        return f"{scenario.path.relative_to(FEATURES.parent)}:{scenario.line}"
    return place_of(scenario)


def shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


@functools.cache
def _parse(text: str) -> Any:
    # The parser takes a text that is also a file's name for that file; a newline prevents it.
    return Parser().parse(text + "\n")


class _Compiler(Compiler):
    def _interpolate(self, name: Any, variable_cells: Any, value_cells: Any) -> Any:
        """Fills in an Outline's placeholders, taking each column's name literally.

        Gherkin's own method takes it for a regular expression, so `<size (MiB)>` would stay.
        """
        for column, cell in zip(variable_cells, value_cells, strict=True):
            name = name and name.replace(f"<{column['value']}>", cell["value"])
        return name


def _is_outline(keyword: str, language: str) -> bool:
    dialect: Any = Dialect.for_name(language)
    return keyword in dialect.scenario_outline_keywords and keyword not in dialect.scenario_keywords


def _placeholders(node: Any) -> Iterator[tuple[int, str]]:
    """Yields each placeholder's line and name, from steps, tables, and an Outline's title and doc strings."""
    texts = [(node, node["name"])] if node.get("examples") else []
    for step in node["steps"]:
        rows = step.get("dataTable", {}).get("rows", [])
        texts += [(step, step["text"]), *((row, cell["value"]) for row in rows for cell in row["cells"])]
        if node.get("examples") and "docString" in step:
            lines = step["docString"]["content"].split("\n")
            texts += [(step, found[1]) for line in lines if (found := _PLACEHOLDER_IN_YAML.match(line))]
    for holder, text in texts:
        for name in _PLACEHOLDER.findall(text):
            words = name.split()
            is_comparison = name[0] == name[-1] == " " and len(words) > 1  # as in "P50 < 6 s and P99 > 1 s"
            if words and not is_comparison and f"</{words[0]}>" not in text:  # nor markup
                yield holder["location"]["line"], name


class _FeatureFile:
    def __init__(
        self,
        path: Path,
        vocabularies: Callable[[str], Vocabulary | None],
        problems: list[str],
        own_features: Mapping[str, Feature],
    ) -> None:
        self._own_features = own_features
        self._path = path
        self._vocabularies = vocabularies
        self._problems = problems
        self._lines: list[str] = []
        self._apis: Sequence[str] = ()
        self._nodes: dict[str, Any] = {}
        self._rules: dict[str, Any] = {}

    def problem(self, line: int, cause: str) -> None:
        self._problems.append(f"{shown(self._path)}:{line}: {cause}")

    def scenarios(self, apis: Sequence[str]) -> Iterator[Scenario]:
        text = read_text(shown(self._path))
        if not is_shared(self._path):
            yield from self._read(text)
            return
        for adapter in (ADAPTERS[api] for api in apis):
            shared = self._read(in_words_of(adapter, text))
            yield from (as_scenario_of(adapter, each) for each in shared if each.id not in adapter.differs_in)

    def _read(self, text: str) -> Iterator[Scenario]:
        self._lines = text.split("\n")
        self._apis = [api for api in dict.fromkeys(_API.findall(text)) if api in ADAPTERS] or DEFAULT_APIS
        try:
            document = _parse(text)
        except ParserError as error:
            first: Any = error.errors[0] if isinstance(error, CompositeParserException) else error
            line = min(first.location["line"], len(self._lines))
            self.problem(line, f"not valid Gherkin here: {self._lines[line - 1].strip()[:100]!r}")
            return
        if "feature" in document:
            self._walk(document["feature"], None, document["feature"]["language"])
        document["uri"] = ""
        pickles: Any = _Compiler().compile(document)
        if not pickles:
            self.problem(1, "no scenario in this file")
        for pickle in pickles:
            if scenario := self._scenario(document["feature"], pickle):
                yield scenario

    def _walk(self, parent: Any, rule: Any, language: str) -> None:
        """Checks the scenarios under a Feature or a Rule, and indexes their nodes by id.

        Gherkin takes a line with a mistyped keyword for prose, so prose is checked too.
        """
        for line, text in self._prose(parent):
            rest = " ".join(text.split()[1:])
            if any(each.matches(rest) for each in filter(None, map(self._vocabularies, self._apis))):
                self.problem(line, f"{text!r} is a step outside any scenario")
        for child in parent["children"]:
            if "rule" in child:
                self._walk(child["rule"], child["rule"], language)
                continue
            node = child.get("scenario") or child["background"]
            self._rules[node["id"]] = rule or node
            examples = node.get("examples", [])
            for block in (node, *examples):
                for line, text in self._prose(block)[:1]:
                    hint = "; use a plain space after it" if _ODD_SPACE.match(text) else ""
                    cause = f"{text!r} is not a step; a step begins with Given, When, Then or And{hint}"
                    self.problem(line, cause)
            if not examples and _is_outline(node["keyword"], language):
                self.problem(node["location"]["line"], "this Outline has no Examples")
            elif not examples:
                why = "only a scenario's Examples fill one in"
                self._check_placeholders(node, [], why if "scenario" in child else f"{why}, in its own steps")
            for block in examples:
                self._check_examples(node, block)
            rows = [row for block in examples for row in block["tableBody"]]
            self._nodes.update({each["id"]: each for each in (node, *node["steps"], *rows)})

    def _check_examples(self, node: Any, block: Any) -> None:
        if not block["tableBody"]:
            self.problem(block["location"]["line"], "these Examples have no rows")
            return
        header = block["tableHeader"]
        line, columns = header["location"]["line"], [cell["value"] for cell in header["cells"]]
        for name in columns:
            if name and columns.count(name) > 1:
                self.problem(line, f"the column {name!r} appears twice")
        self._check_placeholders(node, columns, f"the Examples at line {line} have {', '.join(columns)}")

    def _check_placeholders(self, node: Any, columns: Sequence[str], why: str) -> None:
        """Reports each placeholder that no column fills.

        Left in the text it would name nothing, and a "never" about nothing always holds.
        """
        for line, name in _placeholders(node):
            if name not in columns:
                self.problem(line, f"unknown placeholder <{name}>; {why}")

    def _prose(self, node: Any) -> list[tuple[int, str]]:
        prose = {line.strip() for line in node["description"].split("\n")} - {""}
        found: list[tuple[int, str]] = []
        for index in range(node["location"]["line"], len(self._lines)):
            if len(found) == len(prose):
                break
            if (text := self._lines[index].strip()) in prose:
                found.append((index + 1, text))
        return found

    def _features_of(self, apis: Sequence[str]) -> list[str]:
        return [
            *(name for api in apis if api in ADAPTERS for name in ADAPTERS[api].features),
            *self._own_features,
        ]

    def _scenario(self, feature: Any, pickle: Any) -> Scenario | None:
        node, *row = (self._nodes[node_id] for node_id in pickle["astNodeIds"])
        line = node["location"]["line"]
        tags = [tag["name"] for tag in pickle["tags"]]
        apis, features, ids = ([t.removeprefix(p) for t in tags if t.startswith(p)] for p in tagging.PREFIXES)
        known = len(self._problems)
        own_tags = [tag for tag in dict.fromkeys(tags) if not tagging.is_ours(tag)]
        for tag in own_tags:
            # The features of both default APIs are markers in any run.
            if objection := tagging.objection_to(tag, self._features_of([*DEFAULT_APIS, *apis])):
                self.problem(line, objection)
        if len(ids) != 1 or not _ID.fullmatch(ids[0]):
            self.problem(line, "a scenario needs one tag @id:NAME, in lower-case letters, digits and dashes")
        if len(set(apis)) != 1:
            self.problem(line, f"a scenario or its Feature needs one tag of @api:{', @api:'.join(ADAPTERS)}")
        elif apis[0] not in ADAPTERS:
            self.problem(line, unknown("API", apis[0], ADAPTERS))
        else:
            valid = self._features_of(apis)
            for name in (name for name in features if name not in valid):
                hint = "A config declares your own under `features`, and --config names it"
                self.problem(line, f"{unknown('feature', name, valid)}. {hint}")
        if len(self._problems) > known:
            return None

        script = Script(self._path, self._vocabularies(apis[0]), self.problem)
        steps = tuple(script.read(step, self._nodes[step["astNodeIds"][0]]) for step in pickle["steps"])
        if not any(step.kind == "then" and step.line > line for step in steps):
            own = " of its own" if any(step.kind == "then" for step in steps) else ""
            self.problem(line, f"this scenario has no Then{own}, so it would pass without checking anything")
        case = "." + re.sub(r"\W+", "-", row[0]["cells"][0]["value"].lower()).strip("-") if row else ""
        rule = self._rules[node["id"]]
        links = [
            link for each in (*row, node, rule) for link in links_above(self._lines, each["location"]["line"])
        ]
        return Scenario(
            id=ids[0] + case,
            api=apis[0],
            features=tuple(dict.fromkeys(features)) or (CORE,),
            title=pickle["name"],
            promise=rule["name"] or node["name"],
            steps=steps,
            path=self._path,
            line=row[0]["location"]["line"] if row else line,
            topic=feature["name"],
            prose="\n".join(text.strip() for text in feature["description"].split("\n")),
            slow=tagging.SLOW in tags,
            tags=tuple(tag[1:] for tag in own_tags),
            manifest_namespaces=script.namespaces,
            language=feature["language"],
            links=tuple(dict.fromkeys([*links, *WEB_ADDRESS.findall(feature["description"])])),
        )
