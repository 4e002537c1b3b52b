"""A user's own pod template."""

from pathlib import Path

from ..inputs import read_yaml
from ..kube.transport import Obj


def read_pod_template(path: Path) -> Obj:
    template: Obj = read_yaml(path)[0]["spec"]["template"]
    return template
