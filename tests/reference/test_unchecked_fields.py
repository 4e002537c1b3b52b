"""Fields that admission does not check: task templates, restart settings, and templates to be matched."""

import pytest

from reference_controller.opensandbox.choice_profile import Profile
from reference_controller.opensandbox.fit import Fit
from reference_controller.opensandbox.objects import BatchSandbox, Pool
from reference_controller.opensandbox.restart_config import RestartConfig, parse_restart_config
from reference_controller.opensandbox.task_specs import TaskSpecs
from reference_controller.runtime.quantities import parse_quantity

TASK = {"spec": {"process": {"command": ["sleep"], "args": ["1"], "env": [{"name": "a", "value": "1"}]}}}


def make(kind, labels=None, **spec):
    return kind({"metadata": {"name": "a", "uid": "u", "resourceVersion": 1, "labels": labels}, "spec": spec})


def patched_task(process):
    sandbox = make(BatchSandbox, taskTemplate=TASK, shardTaskPatches=[{"spec": {"process": process}}])
    return TaskSpecs().task(sandbox, 0)["process"]


def test_a_patch_may_hold_a_number_and_adds_to_the_environment():
    process = patched_task({"args": [3600], "env": [{"name": "b", "value": "2"}]})
    assert process["args"] == ["3600"]
    assert [each["name"] for each in process["env"]] == ["a", "b"]


@pytest.mark.parametrize("process", ["x", {"args": "x"}, {"args": [[]]}, {"command": None}, {"env": [1]}])
def test_a_malformed_task_is_a_value_error(process):
    with pytest.raises(ValueError):
        patched_task(process)


@pytest.mark.parametrize(
    "text", [None, "{", "[1]", '{"maxRetries": 0, "retryInterval": "soon", "blacklist": 1}']
)
def test_unreadable_restart_settings_have_their_defaults(text):
    assert parse_restart_config(text) == RestartConfig()


@pytest.mark.parametrize(("text", "seconds"), [("0s", 0), ("1m30s", 90), ("500ms", 0.5), ("1.5h", 5400)])
def test_the_restart_interval_is_in_go_notation(text, seconds):
    assert parse_restart_config(f'{{"retryInterval": "{text}"}}').interval == seconds


@pytest.mark.parametrize(("one", "other"), [("500m", 0.5), ("1Gi", "1024Mi"), ("1e3", "1k"), ("1E", "1000P")])
def test_equal_quantities(one, other):
    assert parse_quantity(one) == parse_quantity(other)


@pytest.mark.parametrize(
    ("operator", "values", "fits"),
    [
        ("NotIn", ["8"], False),
        ("Exists", [], True),
        ("DoesNotExist", [], False),
        ("Gt", ["4"], True),
        ("Lt", ["4"], False),
    ],
)
def test_node_affinity_is_matched_against_the_labels_of_the_pool(operator, values, fits):
    terms = [{"matchExpressions": [{"key": "cores", "operator": operator, "values": values}]}]
    affinity = {
        "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
    }
    sandbox = make(BatchSandbox, template={"spec": {"affinity": affinity}})
    assert Fit().fits(sandbox, make(Pool, labels={"cores": "8"}), Profile()) == fits


def test_a_malformed_template_fits_no_pool():
    assert not Fit().fits(make(BatchSandbox, template={"spec": {"containers": "x"}}), make(Pool), Profile())
