"""Which scenarios a command reads, and for which APIs, given its paths, its config and its CRDs."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ..apis import ADAPTERS, Adapter
from ..cluster.crds import unconverted_versions
from ..engine.catalog import Catalog, load_catalog, load_specification, skim
from ..engine.finding import feature_files, step_files
from ..engine.scenario import Scenario
from ..errors import UsageError
from ..kube import objects
from ..kube.transport import Obj
from .config import Config


def read_catalog(
    config: Config,
    paths: Sequence[Path],
    apis: Sequence[str],
    collected: Sequence[Path] | None = None,
    is_played: Callable[[Scenario], bool] | None = None,
) -> Catalog:
    """Reads the scenarios at `paths` or in `collected`, or else the specification and the config's own."""
    if not paths and collected is None:
        return load_specification(apis, config.feature_paths, config.features, is_played)
    more_steps = configured_steps(config, feature_files(paths) if collected is None else collected)
    return load_catalog(paths, collected, apis, config.features, more_steps)


def configured_steps(config: Config, files: Sequence[Path]) -> list[Path]:
    """The step files of the config's `featurePaths`, if any of `files` is among its feature files.

    So such a file has the same steps, whether it is read alone or with the rest.
    """
    is_among_them = not set(files).isdisjoint(feature_files(config.feature_paths))
    return step_files(config.feature_paths) if is_among_them else []


def nameable_scenarios(config: Config, apis: Sequence[str]) -> list[Scenario]:
    """The specification's and the config's scenarios, which known failures may name even in a partial run."""
    own = [each for file in feature_files(config.feature_paths) for each in skim(file, apis, config.features)]
    return load_specification(apis, is_played=lambda _: False).scenarios + own


def covered_apis(apis: Sequence[str], crds: Sequence[Obj], source: Path) -> list[str]:
    """The APIs whose required kinds these CRDs define. Raises UsageError if there are none."""
    missing = {api: _missing_crds(ADAPTERS[api], crds) for api in apis}
    if all(missing.values()):
        nearest = min(missing.values(), key=len)
        raise UsageError(f"{source}: no CRD for {' or '.join(nearest)}")
    return [api for api in apis if not missing[api]]


def _missing_crds(adapter: Adapter, crds: Sequence[Obj]) -> list[str]:
    served = {(objects.name(crd), version["name"]) for crd in crds for version in crd["spec"]["versions"]}
    wanted = ((f"{kind.plural}.{kind.group}", kind.version) for kind in adapter.required)
    hooked = {(objects.name(crd), version) for crd in crds for version in unconverted_versions(crd)}
    return [
        f"{name} at {version}" + " without a conversion webhook" * ((name, version) in hooked)
        for name, version in wanted
        if (name, version) not in served
    ]
