"""What it costs to judge a controller with a bad habit."""

import argparse
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import unruly_controller
from .measuring import measured

FEATURE = """@api:opensandbox
Feature: Habits
  @id:habit
  Scenario: A sandbox is served, and then all is quiet
    When direct sandbox "a" asks for 1 pod
    Then sandbox "a" becomes ready with 1 pod
    And the controller stops writing
"""


def measure(options: argparse.Namespace) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "habit.feature").write_text(FEATURE)
        for habit in unruly_controller.HABITS:
            command = shlex.join([sys.executable, unruly_controller.__file__, habit])
            run = measured("run", folder, "--api=opensandbox", f"--controller={command}", must_pass=False)
            [entry] = run.report["scenarios"]
            yield f"a controller that {habit}: {run}, {entry['outcome']} {entry['message']}"
