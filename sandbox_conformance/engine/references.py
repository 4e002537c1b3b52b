"""How a scenario names objects and pods."""

import re
from dataclasses import dataclass

from ..apis import Adapter
from ..apis.roles import plural
from ..kube.resources import PODS, Resource

ORDINALS = {"first": 0, "second": 1, "third": 2, "last": -1}

_NAME = '"[^"]+"'


@dataclass(frozen=True)
class Ref:
    """A step's name for one object: `sandbox "a"`, or `the pool`, which is short for `pool "pool"`."""

    noun: str
    resource: Resource
    alias: str
    adjective: str = ""

    def __str__(self) -> str:
        return f"the {self.noun}" if self.alias == self.noun else f'{self.noun} "{self.alias}"'


@dataclass(frozen=True)
class PodsRef:
    """A step's phrase for pods: `the pod of sandbox "a"`, `every idle pod`, `that pod`, and so on."""

    which: str
    """The word that chooses: the, every, any, an, no, an ordinal, that or affected."""
    idle: bool = False
    owner: Ref | None = None
    resource = PODS

    @property
    def is_remembered(self) -> bool:
        """Whether the phrase means pods that an earlier step named or hit, whatever they are by now."""
        return self.which in ("that", "affected")


@dataclass(frozen=True)
class Group:
    """`every sandbox`, or `the service of sandbox "a"`: objects that the phrase does not name one by one."""

    which: str
    """The word that chooses: the, every, any or no."""
    noun: str
    resource: Resource
    owner: Ref | None = None


Objects = Ref | PodsRef | Group


def named_kind(kind: str, api_version: str = "") -> Resource:
    """A kind outside the API. It has no plural until the run's kinds, or the cluster, give it one."""
    group, _, version = api_version.rpartition("/")
    return Resource(group, version, "", kind)


class Grammar:
    """The regular expressions for one API's phrases for objects and pods, and their parsers."""

    def __init__(self, adapter: Adapter) -> None:
        self._adapter = adapter
        self._adjective = f"(?:(?:{'|'.join(adapter.adjectives)}) )?" if adapter.adjectives else ""
        nouns = "|".join(adapter.nouns)
        self.object = rf"{self._named(nouns, nouns)}|(?:pod|[A-Z][A-Za-z0-9]+) {_NAME}"
        of = f"of (?:{self.object})"
        idle_or_owned = f"(?:idle pod(?: {of})?|pod {of})"
        self.pods = (
            f"that pod|those pods|the affected pod|pod {_NAME}|"
            f"(?:the|every|any|an|the (?:{'|'.join(ORDINALS)})) {idle_or_owned}"
        )
        self.subject = f"{self.object}|{self.pods}"
        self._group = f"every (?:{nouns})|(?:the|every|any|no) (?:{nouns}) {of}"
        self.objects = f"{self._group}|no {idle_or_owned}|{self.subject}"
        self.many = f"{self._adjective}(?:{'|'.join(map(plural, adapter.kinds))})"

    def of_noun(self, noun: str) -> str:
        return self._named(f"{noun}|{self._adapter.nouns[noun].kind}", noun)

    def _named(self, words: str, nouns: str) -> str:
        return f"{self._adjective}(?:{words}) {_NAME}|(?:a|the) (?:{nouns})"

    def read_object(self, text: str) -> Ref:
        words, _, alias = text.removesuffix('"').partition(' "')
        kinds = self._adapter.kinds
        by_word = {**{kind.kind: noun for noun, kind in kinds.items()}, **{noun: noun for noun in kinds}}
        word = max((each for each in by_word if f" {words}".endswith(f" {each}")), key=len, default=None)
        if word is None:
            return Ref(words, named_kind(words), alias)
        noun = by_word[word]
        return Ref(noun, kinds[noun], alias or noun, words.removesuffix(word).strip() if alias else "")

    def read_pods(self, text: str) -> PodsRef:
        if text.startswith('pod "'):
            return PodsRef("the", owner=self.read_object(text))
        head, _, owner = text.partition(" of ")
        words = head.split()
        which = words[1] if words[1] in (*ORDINALS, "affected") else words[0].replace("those", "that")
        return PodsRef(which, "idle" in words, self.read_object(owner) if owner else None)

    def read_objects(self, text: str) -> Objects:
        if re.fullmatch(self.object, text):
            return self.read_object(text)
        if not re.fullmatch(self._group, text):
            return self.read_pods(text)
        head, _, owner = text.partition(" of ")
        which, _, noun = head.partition(" ")
        return Group(which, noun, self._adapter.nouns[noun], self.read_object(owner) if owner else None)

    def read_many(self, text: str) -> Ref:
        """Parses a plural such as `pooled sandboxes` into a Ref that serves as the model for each object."""
        noun = max((noun for noun in self._adapter.kinds if text.endswith(plural(noun))), key=len)
        return Ref(noun, self._adapter.kinds[noun], "each", text.removesuffix(plural(noun)).strip())
