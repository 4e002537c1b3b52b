"""Text from a controller, a config or a feature file stays text, wherever it is shown."""

import re

# Control characters, what XML forbids, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>#!|~&$@]|:(?! )|(?<=www)\.", re.IGNORECASE)


def printable(text: str) -> str:
    """Line breaks and tabs stay. Other control characters are spelt out, as \\x1b."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, most: int = 300) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= most else line[: most - 1] + "…"


def markdown_text(text: str, most: int = 300) -> str:
    """For a table's cell or the middle of a line."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text, most))


def markdown_block(text: str, language: str) -> str:
    """A fenced block that the text cannot end."""
    fence = "`" * max(3, 1 + _longest_backticks(text))
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def markdown_code(text: str, most: int = 300) -> str:
    """For outside tables. In a code span, GitHub neither links an address nor notifies an @name."""
    line = one_line(text, most)
    fence = "`" * (1 + _longest_backticks(line))
    padding = " " if "`" in line or not line else ""
    return f"{fence}{padding}{line}{padding}{fence}"
