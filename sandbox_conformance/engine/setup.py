"""The settings that every scenario of a run shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..cluster import ClusterInfo
from ..gateway.roles import Rule
from ..kube.transport import Obj
from ..limits import Limits
from ..shapes import Shape
from .controller import Command


@dataclass(frozen=True)
class Setup:
    cluster: ClusterInfo
    crds: Sequence[Obj]
    command: Command | None
    """The controller's command. None if the user starts it by hand, or until a job gives the reference's."""
    scratch: Path
    limits: Limits = field(default_factory=Limits)
    api_settings: Mapping[str, Any] = field(default_factory=dict)
    """The values of the adapters' config keys."""
    pod_template: Obj | None = None
    """The user's pod template, in place of the adapters' own."""
    step_files: Sequence[Path] = ()
    rules: Sequence[Rule] | None = None
    """The controller's RBAC rules, if they are to be enforced."""
    request_delay: float = 0
    """Seconds for which the gateway holds each of the controller's requests."""
    shape: Shape = field(default_factory=Shape)
    """The run's settings for a load."""
    load: Shape | None = None
    """The same while a load is played, and None for any other scenario."""
