"""Every mutant that mutmut makes of the reference. The only module that imports mutmut."""

import ast
import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from mutmut.mutation.file_mutation import create_mutations, deep_replace

from .sources import ROOT, Mutant, Sources, fingerprint


def list_mutants(sources: Sources) -> dict[str, Callable[[], Mutant]]:
    """By id, a function that builds each mutant. That is slow, so it is left until the mutant is drawn."""
    with contextlib.chdir(ROOT):  # mutmut reads its settings from pyproject.toml
        return {name: make for file, text in sources.items() for name, make in _mutants_of(file, text)}


def _mutants_of(file: str, source: str) -> Iterator[tuple[str, Callable[[], Mutant]]]:
    """Yields each mutant of a file, with an id that has no line number and so outlasts edits elsewhere."""
    module, mutations, _, _ = create_mutations(file, _undecorated(source))
    seen: Counter[tuple[str, ...]] = Counter()
    for mutation in mutations:
        outer = mutation.contained_by_top_level_function
        function = getattr(getattr(outer, "name", None), "value", "")
        nodes = (mutation.original_node, mutation.mutated_node)
        change = (function, *("".join(module.code_for_node(node).split()) for node in nodes))
        seen[change] += 1
        name = f"{file.removesuffix('.py')}:{function}:{fingerprint(change, seen[change])[:8]}"
        yield name, partial(_write_out, name, file, module, mutation)


def _undecorated(source: str) -> str:
    """The source with decorators made into comments of the same length: mutmut skips decorated functions."""
    lines = source.splitlines(keepends=True)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            for decorator in node.decorator_list:
                if decorator.lineno == decorator.end_lineno:
                    lines[decorator.lineno - 1] = lines[decorator.lineno - 1].replace("@", "#", 1)
    return "".join(lines)


def _write_out(name: str, file: str, module: Any, mutation: Any) -> Mutant:
    changed: Any = deep_replace(module, mutation.original_node, mutation.mutated_node)
    old, new, span = module.code, changed.code, mutation.source_span
    start = _shared_length(old, new)
    kept = _shared_length(old[start:][::-1], new[start:][::-1])
    first, last = (span.start_line, span.start_column), (span.end_line, span.end_column)
    return Mutant(name, file, first, last, start, len(old) - kept, new[start : len(new) - kept])


def _shared_length(one: str, other: str) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
