"""What counts as a secret, and the forms in which one shows in text. docs/secrets.md gives the rule."""

import base64
import contextlib
import functools
import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from ..apis import ADAPTERS, DEFAULT_APIS
from ..kube.urls import BLANK, credentials_in, without_credentials

_SHORTEST = 4
_SHORTEST_PART = 8
_SHORTEST_REMNANT = 6
_CUT = "..."

_PLACEHOLDER = re.compile(r"\{(?:kubeconfig|namespace|replica)\}")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SECRET_WORD = re.compile(
    r".*(token|secret|password|passwd|passphrase|credential)s?|(api|access|private|secret)?keys?"
    r"|pass|pwd|pw|pat|creds?|auth|authorization|cookie"
)
_ABOUT_A_SECRET = frozenset({"file", "path", "dir", "name", "namespace", "url", "mode", "type", "ttl"})
_SETTING = re.compile(
    r"""(?<![\w./@-])([\w.-]+)["']?\s*[=:]\s*"""
    r"""(?=(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|((?:Bearer |Basic )?[^\s&;,]+)))"""
)
# A short word, a short number with or without a unit, or an address.
_PLAIN = re.compile(r"[A-Za-z]{1,7}|\d{1,7}(?:[A-Za-z]{1,3})?|\d*[.:][\d.:]*")
_SWITCHES = frozenset({"true", "false", "none", "null", "enabled", "disabled", "default", "localhost"})
_GO_ESCAPES = {ord(each): f"\\u{ord(each):04x}" for each in "<>&\u2028\u2029"}
_ESCAPES: Sequence[Callable[[str], str]] = (
    str,
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1].translate(_GO_ESCAPES),
    lambda text: repr(text)[1:-1],
    lambda text: repr(f'{text}"')[1:-2],  # within a string that has both kinds of quote
    lambda text: text.replace("'", "'\"'\"'"),
    lambda text: text.replace("'", "'\\''"),
    lambda text: quote(text, errors="replace"),
    lambda text: quote(text, safe="", errors="replace"),
    lambda text: quote_plus(text, errors="replace"),
)


def secrets_in(secret: Mapping[str, Any]) -> list[str]:
    """The secrets in a Secret object's values, both decoded and as the object spells them."""
    values = [str(each) for key in ("data", "stringData") for each in (secret.get(key) or {}).values()]
    for each in (secret.get("data") or {}).values():
        with contextlib.suppress(ValueError):
            values.append(base64.b64decode(str(each)).decode())
    return [found for each in values for found in secrets_of([], {"SECRET": each})]


def secrets_of(argv: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """The secrets in a controller's command and environment, with their placeholders still in them."""
    named = [*_named_in(argv), *(value for name, value in env.items() if _names_a_secret(name))]
    for value in env.values():
        named += _named_in([value])
    unnamed = [each for each in env.values() if not _PLAIN.fullmatch(each) and not _is_path(each)]
    # A log may show one line of a key, or a header's token without its scheme.
    lines = [line.strip() for each in named + unnamed for line in each.splitlines()]
    parts = [line.removeprefix("Bearer ").removeprefix("Basic ") for line in lines]
    found = [*map(str.strip, named + unnamed), *(each for each in parts if _length(each) >= _SHORTEST_PART)]
    return [each for each in dict.fromkeys(found) if _length(each) >= _SHORTEST and not _is_public(each)]


def blank(text: str, secrets: Iterable[str]) -> str:
    """Replaces each secret in the text, in any of its forms, with a placeholder."""
    # A history is mostly the same few short strings, so those are cached.
    return (_remembered if len(text) <= 200 else _blank)(text, frozenset(secrets))


def _blank(text: str, secrets: frozenset[str]) -> str:
    forms = _forms(secrets)
    for form in forms:
        text = text.replace(form, BLANK)
    *cut, last = text.split(_CUT)
    return without_credentials(_CUT.join([*(_without_remnant(each, forms) for each in cut), last]))


_remembered = functools.lru_cache(4096)(_blank)


def blank_command(command: str, env: Mapping[str, str]) -> str:
    """Blanks the secrets in a command line, word by word, since the shell's quoting may have split one."""
    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()
    secrets = secrets_of(words, env)
    blanked = [blank(word, secrets) for word in words]
    return command if blanked == words else shlex.join(blanked)


def public_arguments(words: Sequence[str], env: Mapping[str, str]) -> str:
    """A command's arguments for a bug report: the flags' names, and only the values that are plain."""
    secrets = secrets_of(words, env)

    def public(word: str) -> str:
        word = blank(word, secrets)
        flag = found[0] if (found := re.match(r"--?[a-z][a-z0-9-]*(=|$)", word)) else ""
        value = word.removeprefix(flag)
        # A word that stands alone may be a password after -p, however plain it looks.
        is_plain = value in ("", BLANK) or (flag and _PLAIN.fullmatch(value)) or _PLACEHOLDER.fullmatch(value)
        return flag + (value if is_plain else _CUT)

    return " ".join(map(public, words))


def _named_in(words: Sequence[str]) -> Iterator[str]:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if re.fullmatch(r"[\w.-]+", name) and _names_a_secret(name):
            if equals:
                yield value
            elif name.startswith("-") and not following.startswith("--"):
                yield following
        for setting in _SETTING.finditer(word):
            if _names_a_secret(setting[1]):
                yield (text := "".join(filter(None, setting.groups()[1:])))
                with contextlib.suppress(ValueError):
                    yield json.loads(f'"{text}"')
        for credentials in credentials_in(word):
            yield from (credentials, unquote(credentials))
        with contextlib.suppress(ValueError):  # as for `sh -c`
            if len(inner := shlex.split(word)) > 1:
                yield from _named_in(inner)


def _names_a_secret(name: str) -> bool:
    words = [word.lower() for word in _NAME_WORD.findall(name)]
    return any(map(_SECRET_WORD.fullmatch, words)) and words[-1] not in _ABOUT_A_SECRET


def _length(value: str) -> int:
    return len(_PLACEHOLDER.sub("", value).strip())


def _is_path(value: str) -> bool:
    """Whether the value is an existing absolute path, or a list of paths as in PATH."""
    paths = value.split(os.pathsep)
    return all(each.startswith("/") for each in paths) and any(map(os.path.exists, paths))


def _is_public(value: str) -> bool:
    """Whether the value is a word that reports are made of. Blanking it would ruin them, and give it away."""
    words = {*_SWITCHES, "pods", "ready", "pending", "running", "succeeded", "failed", "controller"}
    for adapter in [ADAPTERS[api] for api in {*DEFAULT_APIS, *ADAPTERS.loaded}]:
        words.update([adapter.name], adapter.features, adapter.nouns)
        for kind in adapter.nouns.values():
            words.update((kind.kind.lower(), kind.plural, kind.group, kind.version, kind.api_version))
    return value.lower() in words


@functools.lru_cache(16)
def _forms(secrets: frozenset[str]) -> list[str]:
    """Every escaped and encoded form of the secrets, longest first, since one form may contain another."""
    forms = set(secrets)
    for _ in range(2):  # a JSON log may quote a JSON body
        forms = {escape(form) for form in forms for escape in _ESCAPES}
    forms.update(form for secret in secrets for form in _in_base64(secret.encode(errors="replace")))
    return sorted(forms, key=lambda form: (-len(form), form))


def _in_base64(secret: bytes) -> Iterator[str]:
    """Yields the secret in base64: on its own, and as it shows at each offset within a longer text."""
    yield base64.b64encode(secret).decode()
    for offset in range(3) if len(secret) >= _SHORTEST_PART else ():
        whole = secret[offset:]
        yield base64.b64encode(whole[: len(whole) // 3 * 3]).decode()


def _without_remnant(text: str, forms: Sequence[str]) -> str:
    """Blanks the beginning of a secret at the end of a text that was cut short."""
    for form in forms:
        start = max(0, len(text) - len(form))
        while (start := text.find(form[:_SHORTEST_REMNANT], start)) >= 0:
            if form.startswith(text[start:]):
                return text[:start] + BLANK
            start += 1
    return text
