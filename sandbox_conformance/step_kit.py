"""All that the bundled steps import from the engine. Only the names also in `authoring` are public."""

from .authoring import PODS, Eventually, Never, PodsRef, Ref, Resource, State, Steps, World
from .engine.accepting import accepts, check_name, gives_a_name, takes_a_manifest, varies
from .engine.aliases import Aliases, as_cell, key_of_map
from .engine.choices import Choice, Chosen
from .engine.field_tables import FieldCheck, FieldKeys
from .engine.manifest_steps import Manifest
from .engine.parameters import WritesRef
from .engine.references import Group, Objects
from .engine.results import percentile
from .engine.scenario import OTHER_NAMESPACE
from .engine.silence import Silence
from .engine.stops import CutShort, Skip, Unmet
from .engine.subjects import NEVER_FIRED
from .engine.thens import LAST_FAULT, Blamed, Delay, Ever, Every, Found, NeverInSpan, Past, Then, Within

__all__ = [
    "LAST_FAULT",
    "NEVER_FIRED",
    "OTHER_NAMESPACE",
    "PODS",
    "Aliases",
    "Blamed",
    "Choice",
    "Chosen",
    "CutShort",
    "Delay",
    "Eventually",
    "Ever",
    "Every",
    "FieldCheck",
    "FieldKeys",
    "Found",
    "Group",
    "Manifest",
    "Never",
    "NeverInSpan",
    "Objects",
    "Past",
    "PodsRef",
    "Ref",
    "Resource",
    "Silence",
    "Skip",
    "State",
    "Steps",
    "Then",
    "Unmet",
    "Within",
    "World",
    "WritesRef",
    "accepts",
    "as_cell",
    "check_name",
    "gives_a_name",
    "key_of_map",
    "percentile",
    "takes_a_manifest",
    "varies",
]
