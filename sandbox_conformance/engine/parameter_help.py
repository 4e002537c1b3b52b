"""What may stand for each parameter, for `steps`, `spec` and the hint on a mistyped step."""

import difflib
import inspect
import re
from collections.abc import Iterable

from ..apis import ADAPTERS
from ..gateway.faults import REFUSALS
from .choices import CHOICES, Wording
from .parameters import kinds_of
from .references import Grammar
from .scenario import OTHER_NAMESPACE


def parameter_help(api: str) -> dict[str, list[str]]:
    """Lines of help, by `{parameter}` or other heading. Import the API's steps first: they define choices."""
    adapter = ADAPTERS[api]
    noun, roles = next(iter(adapter.nouns)), adapter.roles
    before = [f"{' or '.join(adapter.adjectives)} may stand before the noun"] if adapter.adjectives else []
    forms = {
        "object": [
            f'NOUN "name" or the NOUN, where NOUN is {", ".join(adapter.nouns)}',
            f"{{{noun}}} and so on take one noun",
            *before,
            'pod "name", or any kind as a manifest spells it: ConfigMap "name"',
            f"A name that begins with {OTHER_NAMESPACE} lives in a second namespace",
        ],
        "pods": [
            "the pod of {object}, every pod of ..., the first, second, third or last pod of ...",
            "an idle pod, every idle pod, and so on; of the default pool, unless another follows",
            "any pod of ..., any idle pod: the first living one, or none if there is none",
            "that pod, those pods: the last named",
            "the affected pod: the one that a fault hit",
            'pod "name"',
        ],
        "subject": ["{object} or {pods}"],
        "objects": [
            "{subject}",
            "every NOUN",
            "the, every or any NOUN of {object}, which owns them",
            "no NOUN of ..., no pod of ..., no idle pod",
        ],
        "many": [
            "the plural of a NOUN, or pods",
            *before,
            f'Their names are "{adapter.numbered}1" and so on',
        ],
        "owner": ["{object}, or the cluster"],
        "has": ["has, holds or owns, as the {things} need"],
        "amount": ["3, 2 to 6, at most 3, at least 3, more than 3, fewer than 3, no, any"],
        "things": list(dict.fromkeys(f"{each.name}: {each.summary}" for each in adapter.measures())),
        "holder noun": [roles.holder],
        "refusal": [", ".join(map(str, REFUSALS))],
        "kind": [", ".join(kinds_of(adapter))],
        "writes": ['every write, the next write, the next 3 writes or write 2; alone, or with "to {target}"'],
        "target": [
            *adapter.own_writes,
            "create, change or delete a NOUN; update NOUN status. Here pod is a NOUN too",
            "edit a NOUN: a change, or an update of its status",
            "{subject}, or delete {subject}",
        ],
        **{each.name: list(map(_told, each.wordings(api))) for each in CHOICES if each.wordings(api)},
    }
    settings = {noun: ", ".join(adapter.settings(kind)) for noun, kind in adapter.nouns.items()}
    return {
        **{f"{{{name}}}": lines for name, lines in forms.items()},
        "The settings of": [f"a {noun}: {keys}" for noun, keys in settings.items() if keys],
    }


def nearest_form(api: str, text: str, phrases: Iterable[str]) -> str:
    """The phrase nearest to a mistyped step, with its choice spelt out.

    Only the phrases' fixed words are compared, since those are what one mistypes.
    """
    adapter = ADAPTERS[api]
    fillings = {f"{{{each.name}}}": [it.phrase for it in each.wordings(api)] for each in CHOICES}
    fillings["{has} {amount} {things}"] = [
        f"{each.verb} {{amount}} {each.things}" for each in adapter.measures()
    ]
    spelt = []
    for phrase in phrases:
        hole = next((each for each in fillings if each in phrase), None)
        spelt += [phrase.replace(hole, each) for each in fillings[hole]] if hole else [phrase]
    by_words = {" ".join(re.sub(r"{[^}]*}|[()]", "", each).split()): each for each in reversed(spelt)}
    words = " ".join(re.sub(rf'{Grammar(adapter).objects}|"[^"]*"|\d+', "", text).split())
    return by_words[difflib.get_close_matches(words, by_words, n=1, cutoff=0)[0]]


def _told(wording: Wording) -> str:
    summary = " ".join(inspect.cleandoc(wording.function.__doc__ or "").split())
    return f"{wording.phrase}: {summary}" if summary else wording.phrase
