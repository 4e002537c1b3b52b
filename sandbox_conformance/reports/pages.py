"""The HTML pages. Each is one file, whose policy forbids it to load anything or run any script but ours."""

import base64
import functools
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.links import WEB_ADDRESS
from . import charts, standing, text
from .escaping import printable
from .model import Report

if TYPE_CHECKING:
    import jinja2

_TEMPLATES = Path(__file__).parent / "templates"


def render_report(report: Report) -> str:
    entries = report["scenarios"]
    ran = [entry for entry in entries if standing.has_run(entry, report)]
    return render(
        "report.html",
        report=report,
        groups={kind: [e for e in ran if standing.standing(e) == kind] for kind in text.HEADINGS},
        outcomes=[standing.outcome_word(entry, report) for entry in entries],
    )


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@functools.cache
def _environment() -> "jinja2.Environment":
    import jinja2  # every worker of a run imports this package, and none renders a page

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = (_TEMPLATES / "page.js").read_text(encoding="utf-8")
    environment.globals.update(
        charts=charts,
        standing=standing,
        text=text,
        printable=printable,
        is_web_address=WEB_ADDRESS.fullmatch,
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return environment
