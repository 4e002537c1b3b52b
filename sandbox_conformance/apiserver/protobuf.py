"""Decodes the protobuf bodies that Go clients send for built-in kinds.

The field table has no recursive message, so the input cannot drive the depth of recursion.
"""

import base64
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import orjson

from ..kube.transport import Obj
from .fields import Field, by_number
from .scalars import format_time

_MAGIC = b"k8s\0"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIXED_WIDTHS = {1: 8, 5: 4}
_VARINT_TYPES = ("bool", "int32", "int64")


def decode(body: bytes, message: str) -> Obj:
    """The body as JSON, zero values included. Raises ValueError if it is broken."""
    if not body.startswith(_MAGIC):
        raise ValueError("the protobuf body lacks the k8s prefix")
    envelope = dict(_records(body[len(_MAGIC) :]))
    type_meta = dict(_records(envelope.get(1, b"")))
    typed = {"apiVersion": _text(type_meta.get(1, b"")), "kind": _text(type_meta.get(2, b""))}
    return typed | _message(message, envelope.get(2, b""))


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(data[position : position + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, position + index + 1
    raise ValueError("broken varint")


def _records(data: int | bytes) -> Iterator[tuple[int, int | bytes]]:
    data = _bytes(data)
    position, end = 0, len(data)
    while position < end:
        tag = data[position]
        tag, position = (tag, position + 1) if tag < 0x80 else _varint(data, position)
        wire_type = tag & 7
        if wire_type in (0, 2):
            if position < end and data[position] < 0x80:
                number, position = data[position], position + 1
            else:
                number, position = _varint(data, position)
            if wire_type == 0:
                yield tag >> 3, number
                continue
        elif wire_type in _FIXED_WIDTHS:
            number = _FIXED_WIDTHS[wire_type]
        else:
            raise ValueError(f"unknown wire type {wire_type}")
        if position + number > end:
            raise ValueError("a field runs past the end of its message")
        yield tag >> 3, data[position : position + number]
        position += number


def _message(message: str, data: int | bytes) -> Obj:
    fields = by_number(message)
    result: Obj = {}
    for number, raw in _records(data):
        field = fields.get(number)
        if field is None:
            continue
        if not field.name:
            result.update(_message(field.type, raw))
        elif field.shape == "list":
            result.setdefault(field.name, []).extend(_items(field, raw))
        elif field.shape == "map":
            entry = dict(_records(raw))
            value = _value(field.type, entry[2]) if 2 in entry else None
            result.setdefault(field.name, {})[_text(entry.get(1, b""))] = value
        else:
            result[field.name] = _value(field.type, raw)
    return result


def _items(field: Field, raw: int | bytes) -> Iterator[Any]:
    if field.type in _VARINT_TYPES and isinstance(raw, bytes):  # Packed numbers.
        position = 0
        while position < len(raw):
            number, position = _varint(raw, position)
            yield _value(field.type, number)
    else:
        yield _value(field.type, raw)


def _value(type_: str, raw: int | bytes) -> Any:
    match type_:
        case "string":
            return _text(raw)
        case "bool":
            return bool(_signed(raw, 64))
        case "int32":
            return _signed(raw, 32)
        case "int64":
            return _signed(raw, 64)
        case "bytes":
            return base64.b64encode(_bytes(raw)).decode()
        case "Time" | "MicroTime":
            return _time(dict(_records(raw)), "seconds" if type_ == "Time" else "microseconds")
        case "Quantity":
            return _text(dict(_records(raw)).get(1, b"0"))
        case "IntOrString":
            parts = dict(_records(raw))
            return _text(parts.get(3, b"")) if parts.get(1) else _signed(parts.get(2, 0), 32)
        case "FieldsV1":
            return orjson.loads(_bytes(dict(_records(raw)).get(1) or b"null"))
    return _message(type_, raw)


def _time(parts: dict[int, int | bytes], precision: str) -> str | None:
    if not parts:
        return None
    seconds, nanoseconds = _signed(parts.get(1, 0), 64), _signed(parts.get(2, 0), 32)
    try:
        return format_time(_EPOCH + timedelta(seconds=seconds, microseconds=nanoseconds // 1000), precision)
    except OverflowError:
        raise ValueError("a time is out of range") from None


def _signed(raw: int | bytes, bits: int) -> int:
    if not isinstance(raw, int):
        raise ValueError("wrong wire type for a number")
    half = 1 << bits - 1
    return (raw + half) % (2 * half) - half


def _bytes(raw: int | bytes) -> bytes:
    if not isinstance(raw, bytes):
        raise ValueError("wrong wire type for a string or message")
    return raw


def _text(raw: int | bytes) -> str:
    return _bytes(raw).decode(errors="replace")
