"""Finds the web addresses in a feature file that lead to a scenario's upstream discussion."""

import itertools
import re
from collections.abc import Sequence

WEB_ADDRESS = re.compile(r"https?://[\w\[][^\s<>\"'`]*(?<![.,;:)])")


def links_above(lines: Sequence[str], line: int) -> list[str]:
    """The web addresses that stand alone in a comment, among the tags and comments directly above `line`."""
    above = (lines[index].strip() for index in reversed(range(line - 1)))
    comments = (text.lstrip("# ") for text in itertools.takewhile(lambda text: text[:1] in ("#", "@"), above))
    return [text for text in comments if WEB_ADDRESS.fullmatch(text)][::-1]
