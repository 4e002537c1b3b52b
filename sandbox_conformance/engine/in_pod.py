"""Gives a controller the one file that tells it, in a pod, which namespace it runs in.

controller-runtime looks there for the namespace of its Lease, and many controllers have no flag for it.
"""

import functools
import subprocess
from collections.abc import Sequence

_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"
_SCRIPT = (
    f'mount -t tmpfs tmpfs /var/run && mkdir -p {_FOLDER} && printf %s "$0" >{_FOLDER}/namespace && exec "$@"'
)


def with_namespace_file(argv: Sequence[str]) -> list[str]:
    """Wraps a command so that it sees the namespace file, in a private mount that nothing else sees."""
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", _SCRIPT, "{namespace}", *argv]


@functools.cache
def why_no_namespace_file() -> str:
    try:
        trial = subprocess.run(with_namespace_file(["true"]), capture_output=True, text=True, check=False)
    except OSError as error:
        return f"unshare: {error.strerror}"
    return (trial.stderr.strip() or "unshare failed") if trial.returncode else ""
