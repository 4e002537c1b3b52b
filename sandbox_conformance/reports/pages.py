"""The HTML pages. Each is one file, whose policy forbids it to load anything or run any script but ours."""

import base64
import collections
import functools
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ..engine.links import WEB_ADDRESS
from . import behaviours, bug_report, charts, loads, standing, text
from .escaping import printable
from .model import Report

if TYPE_CHECKING:
    import jinja2

_TEMPLATES = Path(__file__).parent / "templates"
_SCRIPTS = ("search.js", "places.js", "cards.js")


def render_report(report: Report) -> str:
    outcomes = collections.Counter(standing.outcome_word(entry, report) for entry in report["scenarios"])
    return render("report.html", report=report, groups=standing.groups(report), outcomes=outcomes)


def search_link(*words: str) -> str:
    """A link that runs the page's own search for these words."""
    return "#q=" + quote(printable(" ".join(words)), safe="")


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
    script = "\n".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    environment.globals.update(
        behaviours=behaviours,
        bug_report=bug_report,
        charts=charts,
        loads=loads,
        search_link=search_link,
        zip=zip,
        standing=standing,
        text=text,
        printable=printable,
        is_web_address=WEB_ADDRESS.fullmatch,
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return environment
