"""Bugs with names that do not fit a label value. Those of `Names` affect sandboxes and pools alike."""

import secrets

from typing_extensions import override

from ...opensandbox import keys
from ...opensandbox.identity import IdentityLabels
from ...opensandbox.objects import BatchSandbox, Pool
from ...opensandbox.scaler import Scaler
from ...runtime.names import LABEL_LIMIT, Names
from ...runtime.objects import Json
from ..registry import mutant


@mutant("raw-name-as-label", caught_by=["long-name-direct.64", "long-name-direct.253"])
class RawNameAsLabel(Names):
    """A name is used as a label value whatever its length."""

    @override
    def label_value(self, name: str) -> str:
        return name


@mutant(
    "raw-name-as-identity-label", caught_by=["long-name-pooled", "long-name-label.64", "long-name-label.253"]
)
class RawNameAsIdentityLabel(IdentityLabels):
    """The identity label is the sandbox's whole name, so a long one gets no pool pods."""

    @override
    def value(self, sandbox: BatchSandbox) -> str:
        return sandbox.name


@mutant("raw-pool-name-as-label", caught_by=["long-name-pool.64", "long-name-pool.253"])
class RawPoolNameAsLabel(Scaler):
    """The pool label is the pool's whole name, so a long one gets no pods."""

    @override
    def labels(self, pool: Pool) -> Json:
        return super().labels(pool) | {keys.POOL_NAME: pool.name}


@mutant(
    "cuts-names-at-63",
    caught_by=["long-names-alike-direct", "long-names-alike-pooled", "long-names-alike-pools"],
)
class CutsNamesAt63(Names):
    """Long names are cut, so two that begin alike share a label value."""

    @override
    def label_value(self, name: str) -> str:
        return name[:LABEL_LIMIT].rstrip(".-")


@mutant("cut-ends-on-dash", caught_by=["long-name-dash"])
class CutEndsOnDash(Names):
    """A long name with a dash as its 63rd character is cut there, which is no valid label value."""

    @override
    def label_value(self, name: str) -> str:
        if len(name) > LABEL_LIMIT and name[LABEL_LIMIT - 1] in ".-":
            return name[:LABEL_LIMIT]
        return super().label_value(name)


@mutant("unstable-name-hash", caught_by=["long-name-stable"])
class UnstableNameHash(Names):
    """The digest of a long name is seeded per process, so labels change with a restart."""

    _SEED = secrets.token_hex()

    @override
    def digest(self, name: str) -> str:
        return super().digest(self._SEED + name)


@mutant("hashes-short-names", caught_by=["direct-pod-names"])
class HashesShortNames(Names):
    """A name that fits a label value is hashed all the same."""

    @override
    def label_value(self, name: str) -> str:
        return self.shorten(name, LABEL_LIMIT)


@mutant("hashes-names-of-63", caught_by=["long-name-direct.63", "long-name-pool.63", "long-name-label.63"])
class HashesNamesOf63(Names):
    """A name of exactly 63 characters is treated as too long."""

    @override
    def label_value(self, name: str) -> str:
        return name if len(name) < LABEL_LIMIT else self.shorten(name, LABEL_LIMIT)


@mutant("pod-name-overflows", caught_by=["long-name-direct.253", "long-name-pool.253"])
class PodNameOverflows(Names):
    """A pod's name is its owner's whole name plus a suffix, even beyond 253 characters."""

    @override
    def indexed(self, name: str, index: int) -> str:
        return f"{name}-{index}"

    @override
    def generated(self, name: str) -> str:
        return f"{name}-{super().generated(name)[-5:]}"
