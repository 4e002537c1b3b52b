"""An operator's profile for choosing a pool, which admission does not check."""

import json

import pytest

from reference_controller.opensandbox.choice_profile import Profile, parse_profile


def test_only_the_profile_called_default_is_read():
    packing = {
        "name": "default",
        "plugins": {"predicate": ["labelselector"], "score": [{"name": "resbalance", "weight": 5}]},
        "pluginConf": [
            {"name": "labelselector", "args": {"keys": ["team"]}},
            {"name": "resbalance", "args": {"strategy": "MostAllocated"}},
        ],
    }
    text = json.dumps([{"name": "other", "plugins": {"predicate": ["image"]}}, packing])
    assert parse_profile(text) == Profile(frozenset({"labelselector"}), ("team",), -5)


@pytest.mark.parametrize(
    "text", [None, "", "{", "7", "[7]", "[{}]", '[{"name": "other"}]', '[{"name": "default", "plugins": 7}]']
)
def test_what_cannot_be_read_gives_the_default_rules(text):
    assert parse_profile(text) == Profile()
