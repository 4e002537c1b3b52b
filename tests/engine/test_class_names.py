"""A class's name finds one definition, in a search or a traceback."""

import ast
from collections import defaultdict

import pytest

from sandbox_conformance.bundled import ROOT


@pytest.mark.parametrize(
    "folders", [("sandbox_conformance", "steps"), ("reference_controller",)], ids=["suite", "reference"]
)
def test_no_two_classes_share_a_name(folders):
    places = defaultdict(list)
    for file in sorted(file for folder in folders for file in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(str(file.relative_to(ROOT)))
    assert places
    assert {name: files for name, files in places.items() if len(files) > 1} == {}
