"""How the time to load feature files grows with the number of scenarios."""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from .measuring import COMMAND

SIZES = (400, 4000)
_HEAD = "@api:opensandbox\nFeature: Many\n"
_STEPS = """\
    Given a pool with 2 ready pods
    When sandbox "{0}" asks for 1 pod
    Then sandbox "{0}" holds 1 pod
"""
_PYTEST = [sys.executable, "-m", "pytest", "-p", "sandbox_conformance.plugin", "--collect-only", "-qq"]
_COMMANDS = {"lint": [*COMMAND, "lint"], "list": [*COMMAND, "list"], "pytest": _PYTEST}


def _scenario(number: int) -> str:
    return f"  @id:s{number}\n  Scenario: Number {number}\n{_STEPS.format(f's{number}')}"


def _one_file(count: int) -> list[str]:
    return [_HEAD + "".join(map(_scenario, range(count)))]


def _many_files(count: int) -> list[str]:
    return [_HEAD + _scenario(number) for number in range(count)]


def _outline(count: int) -> list[str]:
    rows = "".join(f"      | s{number} |\n" for number in range(count))
    head = f"{_HEAD}  @id:s\n  Scenario Outline: Number <name>\n{_STEPS.format('<name>')}"
    return [f"{head}    Examples:\n      | name |\n{rows}"]


_SHAPES = {"one file": _one_file, "a file each": _many_files, "rows of an Outline": _outline}


def measure(options: argparse.Namespace) -> Iterator[str]:
    for shape, files in _SHAPES.items():
        for name, command in _COMMANDS.items():
            start, small, large = (_least_seconds(command, files, count) for count in (1, *SIZES))
            yield (
                f"{name}, {shape}: {start:.2f} s for 1, {small:.2f} s for {SIZES[0]}, {large:.2f} s for "
                f"{SIZES[1]} ({large / small:.1f} times)"
            )


def _least_seconds(command: list[str], files: Callable[[int], list[str]], count: int) -> float:
    """The command's processor time on `count` scenarios: the least of three, so that load matters little."""
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(files(count)):
            (Path(folder) / f"{number}.feature").write_text(text)
        return min(_processor_seconds([*command, "."], folder) for _ in range(3))


def _processor_seconds(command: list[str], folder: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
