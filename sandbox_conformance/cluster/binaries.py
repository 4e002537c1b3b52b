"""Finds the programs of the real control plane."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from ..errors import SuiteError

KWOK_VERSION = "v0.8.0"
KUBERNETES_VERSION = "1.34.3"
CONDA_PACKAGES = {
    "etcd": ("etcd", "3.4.16"),
    "kube-apiserver": ("kubernetes-server", KUBERNETES_VERSION),
    "kube-controller-manager": ("kubernetes-server", KUBERNETES_VERSION),
    "kubectl": ("kubernetes-client", KUBERNETES_VERSION),
}
BINARIES = (*CONDA_PACKAGES, "kwok")


def cache_directory() -> Path:
    configured = Path(os.environ.get("XDG_CACHE_HOME", ""))
    default = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return (configured if configured.is_absolute() else default) / "sandbox-conformance"


def cached_prefix(name: str) -> Path:
    """Where `setup` installs that program, under bin/. The version is in the path, so a new pin is a miss."""
    package, version = ("kwok", KWOK_VERSION) if name == "kwok" else CONDA_PACKAGES[name]
    return cache_directory() / f"{package}-{version}"


def find_binary(name: str) -> Path | None:
    """Looks in KUBEBUILDER_ASSETS, then PATH, then the user's cache."""
    cached = str(cached_prefix(name) / "bin") if name in BINARIES else ""
    for search_path in (os.environ.get("KUBEBUILDER_ASSETS"), os.environ.get("PATH"), cached):
        if search_path and (found := shutil.which(name, path=search_path)):
            return Path(found).absolute()
    return None


def require_binaries(names: Iterable[str]) -> dict[str, Path]:
    found = {name: find_binary(name) for name in names}
    if missing := [name for name, path in found.items() if path is None]:
        raise SuiteError(
            f"cannot find {', '.join(missing)} in KUBEBUILDER_ASSETS, PATH or {cache_directory()}; "
            "run `sandbox-conformance setup`"
        )
    return {name: path for name, path in found.items() if path}
