"""Bugs in what a template edit does to a pool."""

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.objects import Sandbox, Template, WarmPool
from ...agent_sandbox.selection import Selection
from ..registry import mutant


@mutant("always-recreates", caught_by=["as-update-on-replenish"])
class AlwaysRecreates(WarmPool):
    """OnReplenish is treated as Recreate."""

    @property
    @override
    def recreates(self) -> bool:
        return True


@mutant("never-recreates", caught_by=["as-update-recreate"])
class NeverRecreates(WarmPool):
    """Recreate is treated as OnReplenish."""

    @property
    @override
    def recreates(self) -> bool:
        return False


@mutant("staleness-ignores-template-name", caught_by=["as-update-other-template"])
class StalenessIgnoresTemplateName(Blueprints):
    """A member of another template with the same content stays, under the wrong NetworkPolicy."""

    @override
    def is_stale(self, member: Sandbox, template: Template) -> bool:
        return member.labels.get(keys.REVISION) != template.revision


@mutant("new-label-makes-members-stale", caught_by=["as-update-labels-only"])
class NewLabelMakesMembersStale(Blueprints):
    """An edit of the template's pod labels replaces the members."""

    @override
    def is_stale(self, member: Sandbox, template: Template) -> bool:
        labelled = template.pod_metadata["labels"].items() <= member.pod_metadata["labels"].items()
        return not labelled or super().is_stale(member, template)


@mutant("hands-out-stale-members", caught_by=["as-update-stale-not-adopted"])
class HandsOutStaleMembers(Selection):
    """Under Recreate, a stale member can be claimed until the pool has deleted it."""

    @override
    def is_outdated(self, member: Sandbox, pool: WarmPool, template: Template) -> bool:
        return False
