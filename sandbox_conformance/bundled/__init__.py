"""Locates features/, fixtures/, steps/, examples/ and reference_controller/.

A wheel holds them in this package; a checkout has them at its top level. Either way the Python ones
import as `sandbox_conformance.bundled.steps` and `sandbox_conformance.bundled.reference_controller`.
"""

from pathlib import Path

_HERE = Path(__file__).resolve().parent
ROOT = _HERE if (_HERE / "features").is_dir() else _HERE.parent.parent
FEATURES = ROOT / "features"
SHARED = FEATURES / "shared"
FIXTURES = ROOT / "fixtures"
EXAMPLES = ROOT / "examples"
STEPS = f"{__name__}.steps"
REFERENCE = f"{__name__}.reference_controller"

__path__ = [str(ROOT)]
