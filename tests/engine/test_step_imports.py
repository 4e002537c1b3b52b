"""A step file imports its neighbours, and nobody else gets them."""

import subprocess
import sys

import pytest

from sandbox_conformance.engine.step_files import import_step_file
from sandbox_conformance.engine.vocabulary import Vocabulary
from sandbox_conformance.errors import UsageError

DEFINES = "from sandbox_conformance.authoring import Steps\nSteps().when({!r})(lambda world: None)\n"


@pytest.fixture
def write(tmp_path):
    def write(name, text=""):
        (path := tmp_path / "v1.0" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write


@pytest.mark.parametrize(
    "source",
    [
        "import helpers\ndef name(): return helpers.NAME",
        "from helpers import NAME\ndef name(): return NAME",
        "from .helpers import NAME\ndef name(): return NAME",
        "def name():\n import helpers\n return helpers.NAME",
        "import lib.inner\ndef name(): return lib.inner.NAME",
        "from plain.inner import NAME\ndef name(): return NAME",
    ],
)
def test_each_folder_has_its_own_helpers(write, source):
    for folder in "ab":
        write(f"{folder}/helpers.py", f"NAME = {folder!r}")
        write(f"{folder}/lib/__init__.py")
        for package in ("lib", "plain"):
            write(f"{folder}/{package}/inner.py", "from helpers import NAME")
    modules = [import_step_file(write(f"{folder}/steps.py", source)) for folder in "ab"]
    assert [module.name() for module in modules] == ["a", "b"]
    assert "helpers" not in sys.modules


def test_a_neighbour_shadows_neither_the_standard_library_nor_the_suite(write):
    for name in ("colorsys.py", "sandbox_conformance.py", "yaml/pool.yaml"):
        write(name, "raise SystemExit")
    steps = import_step_file(write("steps.py", "import colorsys, yaml, sandbox_conformance.authoring"))
    assert steps.colorsys.rgb_to_hsv and steps.yaml.safe_load and steps.sandbox_conformance.authoring.Steps


def test_a_step_is_defined_once_however_its_file_is_reached(write):
    write("sub/shared.py", DEFINES.format("a helper acts"))
    files = [
        write("a_steps.py", "import steps, sub.shared\nfrom sub import steps as inner"),
        write("steps.py", DEFINES.format("the outer acts")),
        write("sub/steps.py", "import shared\n" + DEFINES.format("the inner acts")),
    ]
    own = [each.phrase for each in Vocabulary("opensandbox", files).definitions if not each.is_bundled]
    assert [own.count(f"{who} acts") for who in ("a helper", "the outer", "the inner")] == [1, 1, 1]
    assert not Vocabulary("opensandbox").matches("a helper acts")


def test_an_error_in_a_neighbour_names_its_line(write):
    write("helpers.py", "\n1 / 0")
    with pytest.raises(UsageError, match=r"helpers\.py:2: ZeroDivisionError"):
        import_step_file(write("steps.py", "import helpers"))


def test_a_neighbour_keeps_its_asserts_when_python_optimizes(write):
    write("helpers.py", "assert False, 'kept'")
    command = [sys.executable, "-O", "-m", "sandbox_conformance", "steps"]
    feature = write("f.feature")
    write("steps.py", "import helpers")
    result = subprocess.run([*command, feature], capture_output=True, text=True, check=False)
    assert "helpers.py:1: AssertionError: kept" in result.stderr
