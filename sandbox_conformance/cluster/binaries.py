"""Finds the programs of the real control plane."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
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
# What a run needs. kubectl is only for the user.
PROGRAMS = tuple(name for name in BINARIES if name != "kubectl")

# Where conda-forge lacks the versions above. A new pin needs a new look.
_NOT_BUILT = {
    ("Darwin", "arm64"): ("osx-arm64", {"etcd"}),
    ("Darwin", "x86_64"): ("osx-64", {"kubernetes-server", "kubernetes-client"}),
    ("Linux", "aarch64"): ("linux-aarch64", {"etcd", "kubernetes-server", "kubernetes-client"}),
}
WITHOUT_SETUP = """do one of these:
  - Put your own builds on PATH, or in the folder that KUBEBUILDER_ASSETS names. `sandbox-conformance setup`
    then installs the rest. envtest's folder has etcd and kube-apiserver, but no kube-controller-manager.
  - Use --cluster embedded, which needs no program.
  - Use --cluster existing, with a cluster that runs KWOK."""


def cache_directory() -> Path:
    configured = Path(os.environ.get("XDG_CACHE_HOME", ""))
    default = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return (configured if configured.is_absolute() else default) / "sandbox-conformance"


def cached_prefix(name: str) -> Path:
    """Where `setup` installs that program, under bin/. The version is in the path, so a new pin is a miss."""
    package, version = ("kwok", KWOK_VERSION) if name == "kwok" else CONDA_PACKAGES[name]
    return cache_directory() / f"{package}-{version}"


def find_binary(name: str) -> Path | None:
    """Looks in KUBEBUILDER_ASSETS, then PATH, then the user's cache. Passes over a KWOK that is too old."""
    for program in _users_own(name):
        if name != "kwok" or _runs_our_stages(program):
            return program
    cached = shutil.which(name, path=cached_prefix(name) / "bin") if name in BINARIES else None
    return Path(cached) if cached else None


def require_binaries(names: Iterable[str]) -> dict[str, Path]:
    found = {name: find_binary(name) for name in names}
    if missing := [name for name, path in found.items() if path is None]:
        require_builds(missing)
        old = next(_users_own("kwok"), None) if "kwok" in missing else None
        raise SuiteError(
            f"cannot find {', '.join(missing)} in KUBEBUILDER_ASSETS, PATH or {cache_directory()}; "
            + (f"{old} is not KWOK {KWOK_VERSION} or later; " if old else "")
            + "run `sandbox-conformance setup`"
        )
    return {name: path for name, path in found.items() if path}


def lack_of_builds(names: Iterable[str]) -> str | None:
    """A message naming the programs that `setup` cannot install on this platform, if there are any."""
    here, packages = _NOT_BUILT.get((platform.system(), platform.machine()), ("", set()))
    pins = {name: CONDA_PACKAGES[name] for name in names if name in CONDA_PACKAGES}
    lacking = [f"{name} {version}" for name, (package, version) in pins.items() if package in packages]
    return f"conda-forge has no build for {here} of {' or '.join(lacking)}" if lacking else None


def require_builds(missing: Iterable[str]) -> None:
    if lack := lack_of_builds(missing):
        raise SuiteError(f"{lack}, which --cluster kwok needs. Instead, {WITHOUT_SETUP}")


def version_of(program: Path, env: Mapping[str, str]) -> str:
    argv = [str(program), "--version"]
    try:
        ran = subprocess.run(argv, env=env, capture_output=True, errors="replace", timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SuiteError(f"cannot run {program}: {error}") from None
    if found := re.search(r"\bv?\d+\.\d+\.\d+\S*", ran.stdout):
        return found[0]
    raise SuiteError(f"{program} --version printed no version: {(ran.stdout + ran.stderr).strip()[-500:]}")


def _users_own(name: str) -> Iterator[Path]:
    for variable in ("KUBEBUILDER_ASSETS", "PATH"):
        for folder in filter(None, os.environ.get(variable, "").split(os.pathsep)):
            if found := shutil.which(name, path=folder):
                yield Path(found).absolute()


def _runs_our_stages(kwok: Path) -> bool:
    # KWOK reads ~/.kwok even to print its version.
    with tempfile.TemporaryDirectory() as home:
        try:
            version = version_of(kwok, {"HOME": home, "PATH": os.defpath})
        except SuiteError:
            return False
    return _numbers(version) >= _numbers(KWOK_VERSION)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
