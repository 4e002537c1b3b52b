"""The controller that a run judges: how to start it, and how the report names it."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..engine.controller import Command
from ..engine.secrecy import blank, public_arguments, secrets_of
from ..errors import UsageError
from .config import Config, LeaderElection, split_words
from .reference import by_reference, reference_of, reference_sources, starts_reference


@dataclass(frozen=True)
class Implementation:
    command: Command | None = None
    """The user's command. None means the reference controller, unless `is_attached`."""
    is_attached: bool = False
    mutant: str | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    """The config's `implementation` block, which names the controller in reports."""
    old_build: Command | None = None
    election: LeaderElection | None = None

    @property
    def is_reference(self) -> bool:
        return self.command is None and not self.is_attached

    def runs_reference(self, apis: Iterable[str]) -> bool:
        """Whether the reference controller is run, by default or by the user's own command."""
        return starts_reference(self.command, apis) if self.command else self.is_reference

    def describe(self, apis: Sequence[str]) -> dict[str, str]:
        if not self.old_build:
            return self._describe_build(apis)
        old = Path(self.old_build.argv[0])
        return {**self._describe_build(apis), "oldBinary": old.name, "oldDigest": digest_of([old])}

    def _describe_build(self, apis: Sequence[str]) -> dict[str, str]:
        if self.is_attached:
            return {"name": "an attached controller", "binary": "", "digest": ""}
        if self.command is None:
            firsts = [group[0] for group in by_reference(apis)]
            return {
                "name": f"mutant {self.mutant}" if self.mutant else "reference controller",
                "binary": ", ".join(reference_of(api).module.rpartition(".")[2] for api in firsts),
                "digest": digest_of(file for api in firsts for file in reference_sources(api)),
            }
        program = Path(self.command.argv[0])
        return {
            "name": program.name,
            **{key: blank(text, secrets_of([text], {})) for key, text in self.names.items()},
            "binary": program.name,
            "digest": digest_of([program]),
            "arguments": public_arguments(self.command.argv[1:], self.command.env),
        }


def users_command(option: str | None, config: Config) -> Command | None:
    """The controller's command, from --controller or else the config. None stands for the reference."""
    from_config = option is None
    words = config.command if from_config else option
    if words is None:
        if config.controller_keys:
            what = (
                "names an implementation"
                if config.implementation
                else f"sets {config.controller_keys[0]} for a controller"
            )
            raise UsageError(f"{config.path}: it {what}, but no command; set one, or give --controller")
        return None
    return _command(words, config, from_config, "command" if from_config else "--controller")


def old_build(option: str | None, config: Config) -> Command | None:
    """The old build's command, from --upgrade-from or else the config, or None."""
    if option is not None:
        return _command(option, config, False, "--upgrade-from")
    return _command(config.upgrade_from, config, True, "upgradeFrom") if config.upgrade_from else None


def _command(words: str | Sequence[str], config: Config, from_config: bool, name: str) -> Command:
    source = f"{config.path}: {name}" if from_config else name
    if not (argv := split_words(words, source)):
        raise UsageError(f"{source}: the command is empty")
    folder = (config.path.parent if from_config and config.path else Path()).absolute()
    program = os.path.expanduser(argv[0])  # noqa: PTH111 (Path would drop a leading ./)
    found = shutil.which(folder / program if os.sep in program else program, path=config.env.get("PATH"))
    if found is None:
        why = "is not executable" if os.sep in program and (folder / program).exists() else "cannot be found"
        hint = (
            f"; did you mean ./{program}?" if os.sep not in program and (folder / program).is_file() else ""
        )
        raise UsageError(
            f"{source}: the controller {blank(argv[0], secrets_of(argv, config.env))} {why}{hint}"
        )
    return Command([str(Path(found).absolute()), *argv[1:]], config.env, folder)


def digest_of(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return f"sha256:{digest.hexdigest()}"
