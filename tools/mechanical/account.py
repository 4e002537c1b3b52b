"""The survivors as diffs, and the score that follows from their triage."""

import difflib
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import yaml

from .journal import Journal
from .probes import Probes
from .sources import PACKAGE, Mutant, Sources, mutated

NO_CHANGE, MISSED, UNLABELLED = "no-change", "missed", "unlabelled"

_KILLS = {
    "then": "at a Then",
    "invariant": "at an invariant",
    "crash": "by its crash in a scenario",
    "given": "in a Given",
    "when": "in a When",
    "canary": "by the canary",
}

Triage = Mapping[str, tuple[str, str]]
"""By mutant id, its label and the reason for that."""


def read_triage(path: Path) -> Triage:
    """Reads the survivors' labels from a YAML file. Raises ValueError if it is malformed."""
    triage: dict[str, tuple[str, str]] = {}
    try:
        for label, reasons in (yaml.safe_load(path.read_text()) or {}).items():
            for name, reason in reasons.items():
                if label not in (NO_CHANGE, MISSED) or not reason or name in triage:
                    raise ValueError(f"{path}: give {name} one reason, under {NO_CHANGE} or {MISSED}")
                triage[name] = label, reason
    except (yaml.YAMLError, AttributeError) as error:
        raise ValueError(
            f"{path}: write a label, and under it each mutant with its reason: {error}"
        ) from None
    return triage


def survivors(journal: Journal) -> list[Mutant]:
    return [mutant for name, mutant in sorted(journal.mutants.items()) if name not in journal.kills]


def describe_survivors(journal: Journal, sources: Sources, triage: Triage) -> Iterator[str]:
    for mutant in survivors(journal):
        outcomes = journal.outcomes[mutant.id]
        met = ", ".join(f"{count} {outcome}" for outcome, count in Counter(outcomes.values()).most_common())
        yield f"\n{mutant.id}  {PACKAGE}/{mutant.file}:{mutant.first[0]}  ({met or 'met no scenario'})"
        old, new = sources[mutant.file], mutated(sources, [mutant])[mutant.file]
        yield from list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=2, lineterm=""))[3:]
        yield "= " + ": ".join(triage.get(mutant.id, [UNLABELLED]))


def score(journal: Journal, triage: Triage) -> Iterator[str]:
    """Yields the lines of the score. A survivor without a label counts as missed."""
    kills = Counter(kill.kind for kill in journal.kills.values())
    labels = Counter(triage.get(mutant.id, [UNLABELLED])[0] for mutant in survivors(journal))
    yield f"\n{len(journal.mutants)} mutants of {journal.population}, against {len(journal.traces)} scenarios"
    yield from (f"{kills[kind]:5} caught {words}" for kind, words in _KILLS.items())
    yield from (f"{labels[label]:5} survived: {label}" for label in (NO_CHANGE, MISSED, UNLABELLED))
    caught, changing = kills.total(), len(journal.mutants) - labels[NO_CHANGE]
    if changing:
        yield f"Caught {caught} of the {changing} that change behaviour: {caught / changing:.0%}"
    for name in sorted(journal.kills):
        if triage.get(name, [""])[0] == NO_CHANGE:
            yield f"{name} is labelled {NO_CHANGE}, yet {journal.kills[name].scenario} catches it"


def describe_unreached(journal: Journal, sources: Sources, probes: Probes) -> Iterator[str]:
    """The outermost statements and branches that no scenario executes."""
    reached = {index for trace in journal.traces.values() for index in trace.reached}
    shown = ("", (0, 0))
    for index, probe in enumerate(probes.all):
        if index not in reached and (probe.file != shown[0] or probe.first >= shown[1]):
            shown = probe.file, probe.last
            (line, column), text = probe.first, sources[probe.file].splitlines()[probe.first[0] - 1]
            yield f"{probe.file}:{line}: {text[column : probe.last[1] if probe.last[0] == line else None]}"
    yield f"The scenarios execute {len(reached)} of {len(probes.all)} statements and branches"
