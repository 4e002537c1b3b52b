"""Runs mutmut on the judging code, and fails on each survivor that is not listed as harmless.

See docs/judges.md.
"""

import argparse
import ast
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = "sandbox_conformance"
TESTS = Path("tests/judges")
HARMLESS = TESTS / "harmless"

_WRAPPERS = ("property", "functools.cached_property", "contextlib.contextmanager")
_CONTROL = "_control = "
_KILLED = (1, 3)
_TIMED_OUT = (36, -24, 24, 152, 255)
_CONFIG = """
[tool.pytest.ini_options]
addopts = "--import-mode=importlib --assert=plain -p no:cacheprovider"

[tool.mutmut]
source_paths = ["{package}"]
only_mutate = {files}
also_copy = ["features", "fixtures", "reference_controller", "steps"]
pytest_add_cli_args_test_selection = ["{tests}"]
pytest_add_cli_args = ["--tb=no"]
disable_mutation_types = ["string.lower", "string.upper"]  # string.wrap changes the same strings
use_git_change_detection = false
track_dependencies = false
"""

Mutant = tuple[str, str]
"""A mutant, as the name of its function and its changed lines."""


def main() -> int:
    modules = sorted(path.stem for path in (ROOT / HARMLESS).glob("*.yaml"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="MODULE[:FUNCTION]", help=f"of {', '.join(modules)}")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    chosen: dict[str, list[str]] = {}
    for each in arguments.only or modules:
        module, _, function = each.partition(":")
        if module not in modules:
            parser.error(f"there is no {HARMLESS / module}.yaml")
        chosen.setdefault(module, []).append(function)
    harmless = {module: _read_harmless(module) for module in chosen}

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        _prepare(scratch, list(chosen))
        _run_mutmut(scratch, chosen, arguments.jobs)
        verdicts = [_report(scratch, module, chosen[module], harmless[module]) for module in chosen]
    return 0 if all(verdicts) else 1


def _source(module: str) -> Path:
    return Path(PACKAGE, *module.split(".")).with_suffix(".py")


def _read_harmless(module: str) -> Counter[Mutant]:
    """A module's mutants that are listed as harmless. Each entry excuses one mutant."""
    path = HARMLESS / f"{module}.yaml"
    try:
        functions = yaml.safe_load((ROOT / path).read_text()) or {}
        entries = [
            (function, reason, lines)
            for function, reasons in functions.items()
            for reason, listed in reasons.items()
            for lines in listed
        ]
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        sys.exit(f"{path}: write a function, under it a reason, and under that a list of mutants: {error}")
    if not all(reason for _, reason, _ in entries):
        sys.exit(f"{path}: a reason is empty")
    return Counter((function, lines) for function, _, lines in entries)


def _prepare(scratch: Path, modules: list[str]) -> None:
    """Copies the code to `scratch` for mutmut.

    A fresh copy has no stale result, and lacks the conftest.py that loads our plugin.
    """
    for folder in (PACKAGE, TESTS, "features", "fixtures", "reference_controller", "steps"):
        shutil.copytree(ROOT / folder, scratch / folder, ignore=shutil.ignore_patterns("__pycache__"))
    files = [_source(module) for module in modules]
    for file in files:
        (scratch / file).write_text(_with_controls(_undecorated((ROOT / file).read_text())))
    config = _CONFIG.format(package=PACKAGE, tests=TESTS, files=json.dumps(list(map(str, files))))
    (scratch / "pyproject.toml").write_text(config)


def _undecorated(source: str) -> str:
    """The source with `@property` rewritten as `name = property(name)`: mutmut skips decorated functions."""
    lines = source.splitlines()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.FunctionDef(decorator_list=[one], end_lineno=int(end)) if ast.unparse(one) in _WRAPPERS:
                lines[one.lineno - 1] = ""
                lines[end - 1] += f"\n{' ' * node.col_offset}{node.name} = {ast.unparse(one)}({node.name})"
    return "\n".join(lines) + "\n"


def _with_controls(source: str) -> str:
    """Gives each function a mutant that changes nothing. If that one is killed, no kill means anything."""
    lines, module = source.splitlines(), ast.parse(source)
    methods = [node for each in module.body if isinstance(each, ast.ClassDef) for node in each.body]
    for node in (*module.body, *methods):
        match node:
            case ast.FunctionDef(body=[*_, last]) | ast.AsyncFunctionDef(body=[*_, last]):
                if last.end_lineno and last.col_offset == node.col_offset + 4:  # not on the line of its `def`
                    lines[last.end_lineno - 1] += f"\n{' ' * last.col_offset}{_CONTROL}None"
    return "\n".join(lines) + "\n"


def _mangled(function: str) -> str:
    return f"xǁ{function.replace('.', 'ǁ')}" if "." in function else f"x_{function}"


def _run_mutmut(scratch: Path, chosen: dict[str, list[str]], jobs: int) -> None:
    patterns = [
        f"{PACKAGE}.{module}.{_mangled(function) if function else 'x*'}__mutmut_*"
        for module, functions in chosen.items()
        for function in functions
    ]
    # Every mutant is a fork that collects its tests anew, so bytecode and few plugins are what make it quick.
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-m", "mutmut", "run", f"--max-children={jobs}", *patterns]
    done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True)
    if done.returncode:
        output = (done.stdout + done.stderr)[-4000:]
        sys.exit(f"{output}\nmutmut failed. Does `pytest {TESTS}` pass, and do these functions exist?")


def _report(scratch: Path, module: str, functions: list[str], harmless: Counter[Mutant]) -> bool:
    mutated = scratch / "mutants" / _source(module)
    codes = json.loads(Path(f"{mutated}.meta").read_text())["exit_code_by_key"]
    spans = json.loads(Path(f"{mutated}.spans").read_text())["spans"]
    lines = mutated.read_text().splitlines()

    def body(name: str) -> list[str]:
        start, end = spans[name]
        return [line.strip().replace(name, "") for line in lines[start - 1 : end] if line.strip()]

    def is_chosen(function: str) -> bool:
        return "" in functions or function in functions

    tried: list[int | None] = []
    unsound: list[str] = []
    survivors: Counter[Mutant] = Counter()
    for key, code in codes.items():
        name = key.rpartition(".")[2]
        stem = name.partition("__mutmut_")[0]
        function = stem[2:].replace("ǁ", ".")
        if not is_chosen(function):
            continue
        change = _changed(body(f"{stem}__mutmut_orig"), body(name))
        is_caught = code in _KILLED + _TIMED_OUT
        if not change.startswith(_CONTROL):
            tried.append(code)
            survivors[function, change] += not is_caught
        elif is_caught:
            unsound.append(function)

    listed = Counter({mutant: count for mutant, count in harmless.items() if is_chosen(mutant[0])})
    unlisted, stale = survivors - listed, listed - survivors
    print(
        f"{module}: {len(tried)} mutants, {sum(code in _KILLED for code in tried)} killed, "
        f"{sum(code in _TIMED_OUT for code in tried)} timed out, "
        f"{(survivors & listed).total()} harmless, {unlisted.total()} unexplained"
    )
    _show(f"These survive. Kill each with a test, or give a reason in {HARMLESS / module}.yaml", unlisted)
    _show(f"These no longer survive. Take them out of {HARMLESS / module}.yaml", stale)
    if unsound:
        print(f"# The tests of these fail under mutmut though nothing is changed: {', '.join(unsound)}")
    return bool(tried) and not (unlisted or stale or unsound)


def _changed(original: list[str], mutant: list[str]) -> str:
    """The lines that a mutant changes; or, if it only drops some, "without" and those lines."""
    edits = [each for each in SequenceMatcher(None, original, mutant).get_opcodes() if each[0] != "equal"]
    return " ".join(" ".join(mutant[c:d] or ["without", *original[a:b]]) for _, a, b, c, d in edits)


def _show(heading: str, mutants: Counter[Mutant]) -> None:
    by_function: dict[str, list[str]] = {}
    for function, lines in mutants.elements():
        by_function.setdefault(function, []).append(lines)
    if by_function:
        print(f"# {heading}")
        print(yaml.safe_dump(by_function, sort_keys=False, width=10_000, allow_unicode=True))


if __name__ == "__main__":
    sys.exit(main())
