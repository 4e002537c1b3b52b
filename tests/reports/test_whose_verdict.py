"""A verdict on the reference controller cannot be taken for one on the reader's own."""

import re
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest

from sandbox_conformance.apis import DEFAULT_APIS
from sandbox_conformance.engine.controller import Command
from sandbox_conformance.reports import badge, junit, markdown, pages, text
from sandbox_conformance.runs.reference import reference_command, starts_reference


@pytest.mark.parametrize(
    ("name", "binary", "keys", "is_reference"),
    [
        ("reference controller", "reference_controller", {}, True),
        ("mutant never-rebinds", "reference_controller", {}, True),
        ("mine", "python3", {"reference": True}, True),
        ("mine", "reference_controller", {"reference": False}, False),
        ("mine", "controller", {}, False),
    ],
)
def test_each_headline_says_so(make_entry, make_report, name, binary, keys, is_reference):
    report = make_report(make_entry("passed"), implementation={"name": name, "binary": binary}, **keys)
    headlines = [
        text.summary(report, Path()).splitlines()[-2],
        markdown.render(report).splitlines()[0],
        re.search("<h1>.*</h1>", pages.render_report(report))[0],
        ET.fromstring(junit.render(report)).get("name"),
        " ".join(each.text for each in ET.fromstring(badge.render(report)).iterfind(".//{*}text")),
    ]
    for headline in headlines:
        assert ("conformant" in headline, "reference controller" in headline) == (True, is_reference)


def test_it_is_known_in_a_command_of_the_users():
    assert starts_reference(reference_command(["opensandbox"], "never-rebinds"), DEFAULT_APIS)
    assert starts_reference(Command(["sh", "-c", "exec sandbox-reference-controller"]), DEFAULT_APIS)
    assert not starts_reference(Command(["/srv/sandbox-reference-controller/mine"]), DEFAULT_APIS)
    assert not starts_reference(Command(["/srv/controller"]), DEFAULT_APIS)
