"""The base class of the adapters that come with the suite, whose files lie in its top-level folders."""

from ..bundled import FEATURES, FIXTURES, REFERENCE, STEPS
from .adapter import Adapter
from .reference import Reference


class BundledAdapter(Adapter):
    reference = Reference(
        REFERENCE,
        f"{REFERENCE}.mutants",
        "sandbox-reference-controller",
        # Short enough for quick scenarios, and long enough for a busy machine.
        election_flags=("--leader-elect-in={namespace}", "--lease-duration=8"),
    )

    def __init_subclass__(cls) -> None:
        cls.scenarios = FEATURES / cls.name
        cls.fixtures = FIXTURES / cls.name
        cls.vocabulary = (f"{STEPS}.{cls.name.replace('-', '_')}",)
