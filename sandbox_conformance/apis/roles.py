"""The parts that an API's kinds play in the promises of every warm pool."""

from dataclasses import dataclass


def plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


@dataclass(frozen=True)
class Roles:
    holder: str
    """The noun for what asks a pool for a pod."""
    grant: str
    """The write that gives a holder its pod, as in "every write to ..."."""
    spare: str = "pod"
    """The noun for what a pool keeps warm, and owns until it is granted."""
    reporter: str = ""
    """The noun for what reports on a pod most directly, if that is not the holder."""
    reporter_adjective: str = ""

    @property
    def reporter_noun(self) -> str:
        return self.reporter or self.holder

    @property
    def reporter_phrase(self) -> str:
        return f"{self.reporter_adjective} {self.reporter_noun}".strip()

    @property
    def askers(self) -> list[str]:
        """The phrases by which scenarios name the kinds that can ask for a pod."""
        return list(dict.fromkeys([self.holder, self.reporter_phrase]))

    @property
    def words(self) -> dict[str, str]:
        """What each `<placeholder>` of a shared feature file stands for."""
        nouns = {
            "holder": self.holder,
            "spare": self.spare,
            "reporter": self.reporter_phrase,
            "reporting kind": self.reporter_noun,
        }
        return {"grant": self.grant, **nouns, **{f"{role}s": plural(noun) for role, noun in nouns.items()}}
