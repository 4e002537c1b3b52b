"""The pytest markers that scenarios carry."""

import pytest

from ..apis import ADAPTERS
from ..runs.options import MARKER


def register_markers(config: pytest.Config, api: str) -> None:
    meanings = {
        MARKER: "a scenario of sandbox-conformance",
        "slow": "a long or heavy scenario",
        api: "a scenario of this API",
        **{name: feature.summary for name, feature in ADAPTERS[api].features.items()},
    }
    known = {line.partition(":")[0] for line in config.getini("markers")}
    for name in (name for name in meanings if name not in known):
        config.addinivalue_line("markers", f"{name}: {meanings[name]}")
