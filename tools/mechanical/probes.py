"""Marks in a copy of the reference that tell which of its statements and branches a scenario executes.

Each sets a byte of a mapped file. Unlike coverage.py's data, that outlasts a controller that is killed.
"""

import ast
from dataclasses import dataclass
from typing import Any

from .sources import Mutant, Place, Sources

MARKS = "REACHED_MARKS"
"""The environment variable that names the file of marks."""

_OPEN_MARKS = f"""
import builtins, mmap, os
builtins._reached = mmap.mmap(os.open(os.environ["{MARKS}"], os.O_RDWR), 0)
"""


@dataclass(frozen=True)
class Probe:
    file: str
    first: Place
    last: Place


class Probes:
    def __init__(self, sources: Sources) -> None:
        self.all: list[Probe] = []
        self.sources = {file: _Marker(file, text, self.all).marked() for file, text in sources.items()}
        self.sources["__init__.py"] = _OPEN_MARKS + self.sources["__init__.py"]

    def around(self, mutant: Mutant) -> int:
        """The index of the innermost probe around the mutant.

        A run that never reaches it cannot tell the mutant from the reference.
        """
        return max(
            (probe.first, index)
            for index, probe in enumerate(self.all)
            if probe.file == mutant.file and probe.first <= mutant.first and mutant.last <= probe.last
        )[1]


class _Marker(ast.NodeTransformer):
    """Inserts probes into one file's source. A probe is numbered before those inside it."""

    def __init__(self, file: str, source: str, probes: list[Probe]) -> None:
        self._file, self._source, self._probes = file, source, probes
        self._lines = source.encode().splitlines()
        self._optional: set[ast.AST] = set()

    def marked(self) -> str:
        return ast.unparse(self.visit(ast.parse(self._source)))

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Expr(value=ast.Constant()) | ast.ImportFrom(module="__future__"):
                return node
            case ast.stmt():
                return [ast.Expr(self._mark(node)), self._descend(node)]
            case ast.expr() if node in self._optional:
                return ast.BoolOp(ast.Or(), [self._mark(node), self._descend(node)])
        return self._descend(node)

    def _descend(self, node: ast.AST) -> Any:
        match node:
            case ast.JoinedStr():  # before Python 3.12, the places inside an f-string are not reliable
                return node
            case ast.IfExp():
                self._optional |= {node.body, node.orelse}
            case ast.BoolOp():
                self._optional |= set(node.values[1:])
            case ast.Lambda():
                self._optional.add(node.body)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                self._optional.add(node.elt)
            case ast.DictComp():
                self._optional.add(node.value)
        return self.generic_visit(node)

    def _mark(self, node: Any) -> ast.expr:
        first, last = (
            self._place(node.lineno, node.col_offset),
            self._place(node.end_lineno, node.end_col_offset),
        )
        self._probes.append(Probe(self._file, first, last))
        return ast.parse(f"_reached.__setitem__({len(self._probes) - 1}, 1)", mode="eval").body

    def _place(self, line: int, byte: int) -> Place:
        return line, len(self._lines[line - 1][:byte].decode())
