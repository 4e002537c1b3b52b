from reference_controller.main import APIS
from reference_controller.mutants.registry import find_mutants
from reference_controller.runtime.names import Names
from reference_controller.runtime.parts import Parts
from reference_controller.runtime.queue import WorkQueue


def test_each_mutant_states_its_bug():
    assert [each.name for each in find_mutants(APIS) if not each.bug.endswith(".")] == []


def test_a_mutant_replaces_only_its_own_part():
    (mutant,) = [each for each in find_mutants(["opensandbox"]) if each.name == "raw-name-as-label"]
    parts = Parts(*mutant.parts)
    assert parts(Names)().label_value("a" * 64) == "a" * 64
    assert parts(WorkQueue) is WorkQueue


def test_no_two_apis_share_a_mutant_name():
    names = [each.name for each in find_mutants(APIS)]
    assert sorted(names) == sorted(set(names))
