"""Label values and object names derived from names of up to 253 characters."""

import hashlib
import random

LABEL_LIMIT = 63
NAME_LIMIT = 253
_SUFFIX_LETTERS = "bcdfghjklmnpqrstvwxz2456789"


class Names:
    def label_value(self, name: str) -> str:
        return self.fit(name, LABEL_LIMIT)

    def indexed(self, name: str, index: int) -> str:
        suffix = f"-{index}"
        return self.fit(name, NAME_LIMIT - len(suffix)) + suffix

    def generated(self, name: str) -> str:
        """A random name, as generateName would give, but known before the request is sent."""
        return f"{name}-"[: LABEL_LIMIT - 5] + "".join(random.choices(_SUFFIX_LETTERS, k=5))

    def fit(self, name: str, limit: int) -> str:
        return name if len(name) <= limit else self.shorten(name, limit)

    def shorten(self, name: str, limit: int) -> str:
        digest = self.digest(name)
        # A dash may not follow a dot.
        return f"{name[: limit - len(digest) - 1].rstrip('.-')}-{digest}"

    def digest(self, name: str) -> str:
        return hashlib.sha256(name.encode()).hexdigest()[:16]
