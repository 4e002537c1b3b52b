from reference_controller.main import APIS
from reference_controller.mutants.registry import find_mutants
from reference_controller.runtime.names import Names
from reference_controller.runtime.parts import Parts
from reference_controller.runtime.queue import WorkQueue


def parts_of_mutants():
    """Each part, the reference's class that it replaces, and the names that it defines on top of that."""
    for mutant in find_mutants(APIS):
        for part in mutant.parts:
            own = [each for each in part.__mro__ if ".mutants." in each.__module__]
            base = next(each for each in part.__mro__ if each not in own)
            names = {name for each in own for name in vars(each)}
            yield part, base, {name for name in names if name == "__init__" or not name.startswith("__")}


def test_each_part_of_a_mutant_overrides_something():
    idle = [part for part, base, names in parts_of_mutants() if not names & set(dir(base))]
    assert idle == []


def test_each_public_name_of_a_mutant_is_one_of_the_reference():
    """Otherwise a rename in the reference disarms it. What a mutant adds for itself starts with `_`."""
    strays = [
        f"{part.__name__}.{name}"
        for part, base, names in parts_of_mutants()
        for name in names
        if not name.startswith("_") and not hasattr(base, name)
    ]
    assert strays == []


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
