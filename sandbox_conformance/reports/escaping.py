"""Escapes text from a controller, a config or a feature file, so that no report takes it for markup."""

import re

# Control characters, what XML forbids, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>#!|~&$@]|:(?! )|(?<=www)\.", re.IGNORECASE)


def printable(text: str) -> str:
    """Spells out control characters, as \\x1b, except for line breaks and tabs."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, most: int = 300) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= most else line[: most - 1] + "…"


def markdown_text(text: str, most: int = 300) -> str:
    """Escapes text as one line of Markdown, for a table's cell or the middle of a line."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text, most))


def markdown_block(text: str, language: str) -> str:
    """Puts text in a fenced code block, with a fence that the text cannot end."""
    fence = "`" * max(3, 1 + _longest_backticks(text))
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def markdown_code(text: str, most: int = 300) -> str:
    """Puts text in a code span, where GitHub links no address and notifies no @name. Not for tables."""
    line = one_line(text, most)
    fence = "`" * (1 + _longest_backticks(line))
    padding = " " if "`" in line or not line else ""
    return f"{fence}{padding}{line}{padding}{fence}"
