"""Reads the files that users write. Each problem becomes a UsageError that names the file."""

import codecs
import contextlib
import copy
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import orjson
import yaml

from .errors import UsageError

MAX_BYTES = 8 * 2**20
MAX_YAML_NODES = 500_000
MAX_YAML_DEPTH = 100

_PITFALLS = {
    "\t": "a tab",
    "\xa0": "a no-break space",
    "```": "a Markdown fence",
    "{{": "an unrendered template",
}
_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """The file's text with LF line ends. It may be UTF-8, or UTF-16 with a byte order mark."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    if len(data) > max_bytes:
        raise UsageError(f"{path}: larger than the limit of {max_bytes // 2**20} MiB")
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise UsageError(f"{path}: not UTF-8 text; save the file as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class _Loader(_SafeLoader):  # type: ignore[misc]
    """A YAML loader that keeps dates as text, as Kubernetes does.

    It refuses a repeated key, which would hide the first.
    """

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    problem = f"the key {key.value!r} appears twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _number(loader: _Loader, node: yaml.ScalarNode) -> Any:
    """Constructs a YAML number, but keeps 10:30 as text, as Kubernetes does. YAML 1.1 reads it as 630."""
    return node.value if ":" in node.value else _SafeLoader.yaml_constructors[node.tag](loader, node)


for _tag in ("int", "float"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _number)
for _tag in ("timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_scalar)


def _as_text(node: yaml.Node) -> yaml.Node:
    """A copy of the node with its numbers and booleans tagged as strings."""
    # A copy, since an alias may share the node.
    node = copy.copy(node)
    if isinstance(node, yaml.MappingNode):
        node.value = [(_as_text(key), _as_text(value)) for key, value in node.value]
    elif isinstance(node, yaml.SequenceNode):
        node.value = list(map(_as_text, node.value))
    elif node.tag.endswith((":int", ":float", ":bool")):
        node.tag = "tag:yaml.org,2002:str"
    return node


def _documents(text: str, text_keys: Collection[str]) -> Iterator[Any]:
    for node in yaml.compose_all(text, _Loader):
        if isinstance(node, yaml.MappingNode):
            node.value = [(k, _as_text(v) if str(k.value) in text_keys else v) for k, v in node.value]
        yield construct_yaml(node)


def read_yaml(path: Path, text_keys: Collection[str] = ()) -> list[Any]:
    """The file's YAML documents, without the empty ones.

    Under the top-level `text_keys`, what looks like a number or a boolean stays as it was typed.
    """
    return parse_yaml(read_text(path), path, text_keys)


def read_documents(path: Path) -> list[Any]:
    """The documents of a YAML or a JSON file."""
    if path.suffix.lower() != ".json":
        return read_yaml(path)
    try:
        return [orjson.loads(read_text(path))]
    except orjson.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None


def parse_yaml(text: str, path: object, text_keys: Collection[str] = ()) -> list[Any]:
    """As `read_yaml`, for text that is already read. `path` names its source in error messages."""
    with _naming_problems(text, path):
        return [document for document in _documents(text, text_keys) if document is not None]


def compose_yaml(text: str, path: object) -> yaml.Node | None:
    """Parses one YAML value into a node, which keeps how it was typed. `construct_yaml` gives its value."""
    with _naming_problems(text, path):
        node: yaml.Node | None = yaml.compose(text, _Loader)
        if node:
            construct_yaml(node)
        return node


def construct_yaml(node: yaml.Node) -> Any:
    return _Loader("").construct_document(node)


@contextlib.contextmanager
def _naming_problems(text: str, path: object) -> Iterator[None]:
    try:
        _check_size(path, text)
        yield
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = ""
        if error.problem_mark:
            so_far = "".join(
                text.split("\n")[max(error.problem_mark.line - 1, 0) : error.problem_mark.line + 1]
            )
            hint = next((f"; there is {what} here" for mark, what in _PITFALLS.items() if mark in so_far), "")
        raise UsageError(f"{path}{line}: not valid YAML: {error.problem}{hint}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UsageError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None


def _check_size(path: object, text: str) -> None:
    """Refuses YAML that is too deep, or too large once its aliases are expanded."""
    # Counts from the event stream, before anything is built.
    total = 0
    anchored: dict[str, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in open_nodes):
                raise UsageError(f"{path}: the YAML alias *{event.anchor} refers to itself")
            total += anchored.get(event.anchor or "", 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            if anchor:
                anchored[anchor] = total - start
        elif isinstance(event, yaml.ScalarEvent):
            size = 1 + len(event.value) // 100
            total += size
            if event.anchor:
                anchored[event.anchor] = size
        if total > MAX_YAML_NODES:
            raise UsageError(f"{path}: more than {MAX_YAML_NODES:,} YAML nodes once aliases are expanded")
        if len(open_nodes) > MAX_YAML_DEPTH:
            raise UsageError(f"{path}: YAML nested more than {MAX_YAML_DEPTH} levels deep")
