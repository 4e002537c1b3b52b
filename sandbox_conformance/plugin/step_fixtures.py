"""The fixtures that step files define. Only the scenarios beside a file, or that use its steps, see them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pytest

from ..engine.step_files import import_step_file
from ..engine.vocabulary import BoundStep
from ..errors import UsageError

_REGISTERED = pytest.StashKey[set[str]]()


def offer_fixtures(
    item: pytest.Item, feature_file: Path, steps: Iterable[BoundStep], step_files: Iterable[Path]
) -> list[str]:
    """Makes the step files' fixtures available to the item, and returns the names of the autouse ones."""
    used = {step.definition.function.__module__ for step in steps}
    offered: dict[str, tuple[Path, Any]] = {}
    for path in step_files:
        if path.parent == feature_file.parent or import_step_file(path).__name__ in used:
            for name, fixture in _fixtures(path):
                first, same = offered.setdefault(name, (path, fixture))
                if same is not fixture:
                    raise UsageError(f"both {first} and {path} define the fixture {name!r}; rename one")
    for name, (path, fixture) in offered.items():
        _offer(item, name, f"{name} of {path}", fixture)
    return [name for name, (_, fixture) in offered.items() if fixture._fixture_function_marker.autouse]


def _fixtures(path: Path) -> Iterator[tuple[str, Any]]:
    for name, value in vars(import_step_file(path)).items():
        if type(value).__name__ == "FixtureFunctionDefinition":
            yield value._fixture_function_marker.name or name, value


def _offer(item: pytest.Item, name: str, private_name: str, fixture: Any) -> None:
    """Makes one fixture available to the item.

    The fixture is registered only once, under `private_name`, so that its scope holds across scenarios.
    """
    scope = fixture._fixture_function_marker.scope
    registered = item.session.stash.setdefault(_REGISTERED, set())
    if private_name not in registered:
        registered.add(private_name)
        function = fixture._get_wrapped_function()
        pytest.register_fixture(name=private_name, func=function, node=item.session, scope=scope)
    pytest.register_fixture(
        name=name, func=lambda request: request.getfixturevalue(private_name), node=item, scope=scope
    )
