"""Installs the programs of the real control plane into the user's cache.

Each package is built in a draft directory and renamed into place, so it is either whole or absent. A lock
makes concurrent setups take turns, and whoever holds it clears the drafts that an interrupted one left.
"""

import contextlib
import fcntl
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ..errors import SuiteError
from ..processes import GuardedProcess
from .binaries import (
    BINARIES,
    CONDA_PACKAGES,
    KWOK_VERSION,
    PROGRAMS,
    WITHOUT_SETUP,
    cache_directory,
    cached_prefix,
    find_binary,
    lack_of_builds,
    require_binaries,
    require_builds,
)

_KWOK_MODULE = f"sigs.k8s.io/kwok/cmd/kwok@{KWOK_VERSION}"
_GO_NEEDED = (1, 26)
_LOG_LINES = 15

Progress = Callable[[str], None]


def install(progress: Progress) -> dict[str, Path]:
    """Installs what is missing, and returns where every program is."""
    missing = [name for name in BINARIES if not find_binary(name)]
    require_builds(name for name in missing if name in PROGRAMS)
    if lack := lack_of_builds(missing):
        progress(f"{lack}. No run needs it, so it is left out.")
    left_out = [name for name in missing if lack_of_builds([name])]
    if wanted := [name for name in missing if name not in left_out]:
        try:
            with _locked_drafts(progress) as drafts:
                for name in wanted:
                    # Another setup may have brought it, or the package of an earlier program.
                    if not find_binary(name):
                        _install_one(name, drafts, progress)
        except OSError as error:
            raise SuiteError(f"cannot install into {cache_directory()}: {error}") from error
    return require_binaries(name for name in BINARIES if name not in left_out)


@contextlib.contextmanager
def _locked_drafts(progress: Progress) -> Iterator[Path]:
    cache = cache_directory()
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "setup.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress("Waiting for another setup to finish")
            fcntl.flock(lock, fcntl.LOCK_EX)
        drafts = cache / "drafts"
        shutil.rmtree(drafts, ignore_errors=True)
        drafts.mkdir()
        try:
            yield drafts
        finally:
            shutil.rmtree(drafts, ignore_errors=True)


def _install_one(name: str, drafts: Path, progress: Progress) -> None:
    prefix = cached_prefix(name)
    draft = drafts / prefix.name
    if name == "kwok":
        _build_kwok(draft, drafts, progress)
    else:
        package, version = CONDA_PACKAGES[name]
        progress(f"Installing {package} {version} from conda-forge")
        _conda_install(f"{package} =={version}", draft, drafts)
    if not os.access(draft / "bin" / name, os.X_OK):
        raise SuiteError(f"{prefix.name} was fetched, but holds no program {name}")
    shutil.rmtree(prefix, ignore_errors=True)
    draft.rename(prefix)


def _conda_install(spec: str, prefix: Path, drafts: Path) -> None:
    if importlib.util.find_spec("rattler") is None:
        raise SuiteError(
            f"installing {spec} needs py-rattler: run `pip install py-rattler`, "
            "or put the programs on PATH or in KUBEBUILDER_ASSETS"
        )
    # With -P, the modules beside the program hide none of Python's own.
    argv = [sys.executable, "-P", str(Path(__file__).with_name("conda.py")), str(prefix), str(drafts), spec]
    try:
        _run(f"installing {spec} from conda-forge", argv, os.environ, drafts)
    except SuiteError as error:
        raise SuiteError(f"{error}\nWithout conda-forge's build, {WITHOUT_SETUP}") from None


def _build_kwok(prefix: Path, drafts: Path, progress: Progress) -> None:
    env = {**os.environ, "GOBIN": str(prefix / "bin"), "CGO_ENABLED": "0"}
    go = _suitable_go()
    if go is None:
        version = ".".join(map(str, _GO_NEEDED))
        progress(f"Fetching Go {version} from conda-forge, to build KWOK")
        _conda_install(f"go-nocgo {version}.*", drafts / "go", drafts)
        go = str(drafts / "go" / "bin" / "go")
        # Someone without Go wants no ~/go afterwards. Go's module cache is read-only unless told otherwise.
        env |= {"GOPATH": str(drafts / "gopath"), "GOCACHE": str(drafts / "gocache")}
        env["GOFLAGS"] = f"{env.get('GOFLAGS', '')} -modcacherw".strip()
        env.pop("GOROOT", None)
    progress(f"Building KWOK {KWOK_VERSION} with Go; the first time takes some minutes")
    _run(f"`go install {_KWOK_MODULE}`", [go, "install", _KWOK_MODULE], env, drafts)


def _run(what: str, argv: list[str], env: Mapping[str, str], drafts: Path) -> None:
    log = drafts / "install.log"
    with log.open("wb") as output:
        process = GuardedProcess(argv, env=env, output=output, cwd=drafts)
    try:
        code = process.wait()
    finally:
        process.stop()
    if code:
        lines = log.read_text(errors="replace").splitlines()[-_LOG_LINES:]
        raise SuiteError("\n  ".join([f"{what} exited with code {code}:", *lines]))


def _suitable_go() -> str | None:
    if not (go := shutil.which("go")):
        return None
    reported = subprocess.run([go, "version"], capture_output=True, errors="replace").stdout
    found = re.search(r"go(\d+)\.(\d+)", reported)
    return str(Path(go).absolute()) if found and (int(found[1]), int(found[2])) >= _GO_NEEDED else None
