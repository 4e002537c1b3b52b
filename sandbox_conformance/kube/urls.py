"""Finds and redacts the credentials that a URL may carry before its host."""

import re

BLANK = "[redacted]"

# A password may hold a slash or an @, but `host:5000/image@digest` has none. A long user alone is a token.
_CREDENTIALS = re.compile(
    r"""(://[^\s/:@"]{0,256}:)(?!\d+/)((?:(?!://)[^\s"]){1,1024})(?=@)|(://)([^\s/:@"]{16,1024})(?=@)"""
)


def credentials_in(text: str) -> list[str]:
    return [found[2] or found[4] for found in _CREDENTIALS.finditer(text)]


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub(lambda found: (found[1] or found[3]) + BLANK, text)
