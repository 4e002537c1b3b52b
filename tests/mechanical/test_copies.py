"""The probed and the mutated copies of a small package, and the sample."""

import os
import subprocess
import sys

import pytest

from tools.mechanical.probes import MARKS, Probes
from tools.mechanical.sampling import draw
from tools.mechanical.sources import PACKAGE, Mutant, link_package, mutated, write_package

PROGRAM = """\
import os
def sign(number):
    return "µ" and ("plus" if number > 0 else "minus")
print(sign(1), 7, flush=True)
os.kill(os.getpid(), 9)
print("late")
"""
SOURCES = {"__init__.py": "", "__main__.py": PROGRAM}


def replacing(old, new):
    start = PROGRAM.index(old)
    *above, before = PROGRAM[:start].split("\n")
    first, last = (len(above) + 1, len(before)), (len(above) + 1, len(before + old))
    return Mutant(old, "__main__.py", first, last, start, start + len(old), new)


def output_in(home, **env):
    command = [sys.executable, "-m", PACKAGE]
    return subprocess.run(command, cwd=home, env=os.environ | env, capture_output=True, text=True).stdout


def test_probes_tell_which_branches_a_killed_program_reached(tmp_path):
    probes, marks = Probes(SOURCES), tmp_path / "marks"
    write_package(tmp_path, probes.sources)
    marks.write_bytes(bytes(len(probes.all)))
    assert output_in(tmp_path, **{MARKS: str(marks)}) == "plus 7\n"
    words = ['"plus"', "number > 0", '"minus"', "7", '"late"']
    assert [marks.read_bytes()[probes.around(replacing(word, ""))] for word in words] == [1, 1, 0, 1, 0]


def test_a_copy_runs_with_all_its_mutants_and_leaves_the_original_alone(tmp_path):
    write_package(tmp_path / "plain", SOURCES)
    changed = mutated(SOURCES, [replacing('"plus"', '"sum"'), replacing("7", "88")])
    link_package(tmp_path / "plain", tmp_path / "copy", changed)
    assert output_in(tmp_path / "copy") == "sum 88\n"
    assert output_in(tmp_path / "plain") == "plus 7\n"


def test_a_sample_goes_by_its_seed_grows_and_leaves_out_an_earlier_one():
    names = [str(number) for number in range(100)]
    first = draw(names, 1, 10)
    assert first == draw(reversed(names), 1, 20)[:10] != draw(names, 2, 10)
    assert set(draw(names, 2, 100, first)) == set(names) - set(first)


def test_constants_and_properties_are_mutated_and_ids_outlast_other_edits():
    pytest.importorskip("mutmut")
    from tools.mechanical.population import list_mutants

    sources = {"a.py": "N = 1\nclass A:\n    @property\n    def a(self):\n        return 5, 5\n"}
    population = list_mutants(sources)
    assert {mutated(sources, [make()])["a.py"] for make in population.values()} == {
        sources["a.py"].replace(*change)
        for change in [("= 1", "= 2"), ("= 1", "= None"), ("5, 5", "6, 5"), ("5, 5", "5, 6")]
    }
    assert set(population) < set(list_mutants({"a.py": "M = 3\n" + sources["a.py"]}))
