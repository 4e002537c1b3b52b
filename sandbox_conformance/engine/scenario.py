"""A scenario as it is run: one Gherkin Scenario, or one row of an Outline."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

StepKind = Literal["given", "when", "then"]

OTHER_NAMESPACE = "other/"
"""The prefix of names that live in the scenario's second namespace."""


def numbered(texts: Sequence[str]) -> list[str]:
    """Makes repeated texts distinct: a text's second use gets " (#2)", and so on."""
    uses = [texts[: index + 1].count(text) for index, text in enumerate(texts)]
    return [f"{text} (#{use})" if use > 1 else text for text, use in zip(texts, uses, strict=True)]


@dataclass(frozen=True)
class Step:
    keyword: str
    kind: StepKind
    text: str
    line: int = 0
    table: tuple[tuple[str, ...], ...] = ()
    doc_string: str | None = field(default=None, repr=False)
    file: Path | None = field(default=None, repr=False)
    """The feature file that holds the step."""

    def __str__(self) -> str:
        return f"{self.keyword} {self.text}"


@dataclass(frozen=True)
class Scenario:
    id: str
    api: str
    features: tuple[str, ...]
    title: str
    promise: str
    steps: tuple[Step, ...]
    path: Path
    line: int = 0
    topic: str = ""
    """The title of the scenario's feature file."""
    prose: str = ""
    """The description under the feature file's title."""
    slow: bool = False
    tags: tuple[str, ...] = ()
    """The user's own tags, without the @."""
    manifest_namespaces: tuple[str, ...] = ()
    """The namespaces that the scenario's manifests name, in order."""
    language: str = "en"
    is_shared: bool = False
    """Whether the scenario comes from a file that all APIs share."""
    links: tuple[str, ...] = ()
    """Links to upstream discussion: the scenario's own, then those of its Rule and of its file."""

    @property
    def namespaces(self) -> int:
        names_another = any(f'"{OTHER_NAMESPACE}' in step.text for step in self.steps)
        return 2 if names_another or len(self.manifest_namespaces) > 1 else 1

    @property
    def is_timed(self) -> bool:
        """Whether the scenario promises speed, or is big enough for a shortage of cores to matter."""
        return self.slow or any(
            step.kind == "then" and re.search(r"\d seconds?\b", step.text) for step in self.steps
        )

    def place(self, index: int) -> str:
        """How reports and known failures name a step: its text, with a number where that repeats."""
        return numbered([step.text for step in self.steps[: index + 1]])[index]

    def is_named_by(self, name: str) -> bool:
        """Whether `name` is the scenario's id, or that of the Outline of which it is a row."""
        return self.id == name or self.id.startswith(name + ".")
